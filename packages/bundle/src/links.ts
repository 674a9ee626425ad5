import { posix } from "node:path";
import { findFieldLinks, findLinks, type Link, linkedPath, outline } from "@librarian/okf";
import { isInbox, isReserved } from "./paths.ts";
import type { GraphLink } from "./types.ts";

/** What a link asks for: a bundle path, or a wiki name. */
export interface LinkTarget extends Pick<GraphLink, "kind" | "target"> {
  /** Where to look when nothing is at `target`: a path from the root or, without a leading slash, the end of a path. */
  fallback?: string | null;
  /** It may as well mean an attachment or a folder, so it is not broken when no concept answers to it. */
  optional?: boolean;
  /** A path in frontmatter, such as `docs/x.md`, that means a project's file unless the bundle has that folder. */
  mayBeOutside?: boolean;
}

/** `README.md`, `AGENTS.md`. */
const PROJECT_FILE = /^[A-Z_-]{4,}\.md$/;

/** The file name of a path or a link's target, in lower case and without `.md`. Links are matched to concepts by it. */
export function linkName(pathOrName: string): string {
  return foldName(pathOrName.slice(pathOrName.lastIndexOf("/") + 1));
}

/** The links of a concept's whole text. Obsidian also writes wiki links in frontmatter. */
export function linksIn(text: string, bodyStart: number, prose = outline(text, bodyStart).prose): Link[] {
  const inFrontmatter = findLinks(text, [[0, bodyStart]]).filter(
    (link) => link.kind === "wiki" && /["']/.test(text.charAt(link.start - 3)),
  );
  const head = [...inFrontmatter, ...findFieldLinks(text)].sort((a, b) => a.start - b.start);
  return [...head, ...findLinks(text, prose)];
}

/** The concept that a link asks for, or undefined when it points at something else. */
export function linkTarget({ kind, target }: Pick<Link, "kind" | "target">, from: string): LinkTarget | undefined {
  const startsWithDots = /^\.\.?\//.test(target);
  const isMarkdown = /\.md$/i.test(target);
  if (kind === "wiki") {
    if (!target || /(?:^|\/)(?:index|log)(?:\.md)?$/.test(target)) return undefined;
    const optional = !isMarkdown && /\.\d?[a-z][a-z\d]*$/i.test(target);
    return { kind, target: startsWithDots ? linkedPath(target, from) : target, optional };
  }
  const path = linkedPath(target, from);
  if (isReserved(path) || path.startsWith("/../") || /(?:^|\/)\.*$/.test(target)) return undefined;
  const isExact = startsWithDots || target.startsWith("/");
  if (kind === "markdown") return { kind, target: path, fallback: isExact ? null : target, optional: !isMarkdown };
  // A source may be a scope in words, a project's file, or an inbox note that has since been filed.
  const optional = !isMarkdown || (!isExact && target.includes(" ")) || PROJECT_FILE.test(target) || isInbox(path);
  const mayBeOutside = !isExact && target.includes("/");
  return { kind: "markdown", target: path, fallback: isExact ? null : `/${target}`, optional, mayBeOutside };
}

/**
 * Which concept a link means, given those with the right file name and those with its target as an alias.
 * A wiki link prefers its own folder, then the shortest path, then an alias.
 */
export function resolveLink(
  link: LinkTarget,
  from: string,
  namesakes: string[],
  aliased: string[] = [],
): string | null {
  if (link.kind === "markdown") return resolvePath(link, namesakes) ?? null;
  const name = foldName(link.target);
  const named = namesakes.filter((path) =>
    name.startsWith("/") ? foldName(path) === name : foldName(path).endsWith(`/${name}`),
  );
  const matches = named.length > 0 ? named : aliased;
  const near = matches.find((path) => posix.dirname(path) === posix.dirname(from));
  return near ?? matches.toSorted((a, b) => a.length - b.length || (a < b ? -1 : 1))[0] ?? null;
}

function resolvePath({ target, fallback }: LinkTarget, namesakes: string[]): string | undefined {
  if (namesakes.includes(target)) return target;
  const withExtension = (path: string): string => (/\.md$/i.test(path) ? path : `${path}.md`).normalize("NFC");
  const at = (wanted: string): string | undefined =>
    namesakes.find((path) => path.normalize("NFC") === withExtension(wanted));
  if (!fallback) return at(target);
  const endingSo = namesakes.filter((path) => path.normalize("NFC").endsWith(withExtension(`/${fallback}`)));
  return at(target) ?? at(posix.join("/", fallback)) ?? (endingSo.length === 1 ? endingSo[0] : undefined);
}

/** The form in which names and aliases are compared. */
export function foldName(text: string): string {
  return text.normalize("NFC").toLowerCase().replace(/\.md$/, "");
}
