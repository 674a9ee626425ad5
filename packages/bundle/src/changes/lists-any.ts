import { readText } from "@librarian/base/encoding";
import { findLinks, linkedPath } from "@librarian/okf";
import { isReserved } from "../paths.ts";
import type { Content, Edit } from "../types.ts";
import { loadContent } from "./payloads.ts";

/** Whether an edit is of an `index.md` that lists one of the paths, and so holds its title and description. */
export function listsAny({ path, before, after }: Edit<Content>, paths: string[]): boolean {
  if (!isReserved(path)) return false;
  const links = [before, after].flatMap((version) => (version ? findLinks(readText(loadContent(version))) : []));
  return links.some(({ target }) => paths.includes(linkedPath(target, path)));
}
