import { posix } from "node:path";
import { findLinks, type Link, linkedPath, outline } from "@librarian/okf";
import { isConceptPath } from "./paths.ts";
import type { GraphLink } from "./types.ts";

/** What a link asks for: a bundle path, or a wiki name. */
export type LinkTarget = Pick<GraphLink, "kind" | "target">;

/** Wiki links that embed these are attachments, not concepts. */
const ATTACHMENT =
  /\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|canvas|base|mp[34]|m4a|wav|ogg|flac|webm|mov|mkv|csv|zip)$/i;

/** The file name of a path or a link's target, in lower case and without `.md`. Links are matched to concepts by it. */
export function linkName(pathOrName: string): string {
  return fold(pathOrName.slice(pathOrName.lastIndexOf("/") + 1));
}

/** The links of a concept's whole text. Obsidian also writes wiki links in frontmatter. */
export function linksIn(text: string, bodyStart: number, prose = outline(text, bodyStart).prose): Link[] {
  const inFrontmatter = findLinks(text, [[0, bodyStart]]).filter(
    (link) => link.kind === "wiki" && /["']/.test(text.charAt(link.start - 3)),
  );
  return [...inFrontmatter, ...findLinks(text, prose)];
}

/** The concept that a link asks for, or undefined when it points at something else. */
export function linkTarget({ kind, target }: Pick<Link, "kind" | "target">, from: string): LinkTarget | undefined {
  if (kind === "wiki") {
    if (!target || ATTACHMENT.test(target) || /(?:^|\/)(?:index|log)(?:\.md)?$/.test(target)) return undefined;
    return { kind, target: /^\.\.?\//.test(target) ? linkedPath(target, from) : target };
  }
  const path = linkedPath(target, from);
  return isConceptPath(path) && !path.startsWith("/../") ? { kind, target: path } : undefined;
}

/** Which of the concepts with the right name a link means. A wiki link prefers its own folder, then the shortest path. */
export function resolveLink({ kind, target }: LinkTarget, from: string, namesakes: string[]): string | null {
  if (kind === "markdown") {
    if (namesakes.includes(target)) return target;
    return namesakes.find((path) => path.normalize("NFC") === target.normalize("NFC")) ?? null;
  }
  const name = fold(target);
  const matches = namesakes.filter((path) =>
    name.startsWith("/") ? fold(path) === name : fold(path).endsWith(`/${name}`),
  );
  const near = matches.find((path) => posix.dirname(path) === posix.dirname(from));
  return near ?? matches.sort((a, b) => a.length - b.length || (a < b ? -1 : 1))[0] ?? null;
}

function fold(text: string): string {
  return text.normalize("NFC").toLowerCase().replace(/\.md$/, "");
}
