import { readText } from "@librarian/base/encoding";
import { findLinks, linkedPath } from "@librarian/okf";
import { loadContent } from "../changes/payloads.ts";
import { isReserved } from "../paths.ts";
import type { Content, Edit } from "../types.ts";

/** Whether a text names one of the paths whole: `/team/notes.md` does not name `/notes.md`. */
export function namesAny(text: string, paths: Iterable<string>): boolean {
  const whole = (path: string): RegExp =>
    new RegExp(String.raw`(?<![\p{L}\p{M}\p{N}_-])${RegExp.escape(path)}(?![\p{L}\p{N}])`, "u");
  return [...paths].some((path) => text.includes(path) && whole(path).test(text));
}

/** Whether an edit is of an `index.md` that lists one of the paths, and so holds its title and description. */
export function listsAny({ path, before, after }: Edit<Content>, paths: Set<string>): boolean {
  if (!isReserved(path)) return false;
  const links = [before, after].flatMap((version) => (version ? findLinks(readText(loadContent(version))) : []));
  return links.some(({ target }) => paths.has(linkedPath(target, path)));
}
