import { posix } from "node:path";
import {
  type Fields,
  findBlock,
  type Link,
  linkedPath,
  listOf,
  patchFrontmatter,
  readFrontmatter,
  rewriteLinks,
} from "@librarian/okf";
import { type LinkTarget, linkName, linksIn, linkTarget, resolveLink } from "../links.ts";

/** A move, and the concepts that had each file name before it. */
export interface Move {
  from: string;
  to: string;
  namesakes: (target: string) => string[];
}

/** The text of the concept at `path`, with its links and sources as they must be after a move. */
export function afterMove(text: string, path: string, { from, to, namesakes }: Move): string {
  const newPath = path === from ? to : path;
  const moved = (other: string): string => (other === from ? to : other);
  const relinked = rewriteTargets(text, path, (link, wanted) => {
    const resolved = wanted && resolveLink(wanted, path, namesakes(wanted.target));
    const relative = !link.target.startsWith("/") && (link.kind === "markdown" || link.target.startsWith("."));
    const namesakesAfter = (name: string): string[] => [
      ...namesakes(name).filter((other) => other !== from),
      ...(linkName(name) === linkName(to) ? [to] : []),
    ];
    if (resolved === from) return formatTarget(link, newPath, to, namesakesAfter(to));
    // A wiki name means the nearest concept of that name, which may now be another.
    if (resolved && link.kind === "wiki" && !relative) {
      return resolveLink(link, newPath, namesakesAfter(resolved)) === resolved
        ? undefined
        : formatTarget(link, newPath, resolved, namesakesAfter(resolved));
    }
    // The moved concept's own relative links, to attachments too, now start from another folder.
    if (path !== from || !relative || posix.dirname(from) === posix.dirname(to)) return undefined;
    return formatTarget(link, newPath, moved(linkedPath(link.target, path)), []);
  });
  const sources = listOf(readFrontmatter(relinked).fields.sources);
  const cites = (entry: unknown): boolean => `${(entry as Fields | null)?.resource}#`.startsWith(`${from}#`);
  if (!sources.some(cites)) return relinked;
  const renamed = (entry: Fields): Fields => ({ ...entry, resource: to + String(entry.resource).slice(from.length) });
  return patchFrontmatter(relinked, {
    sources: sources.map((entry) => (cites(entry) ? renamed(entry as Fields) : entry)),
  });
}

/**
 * Points each broken link at the one concept that has its file name, where there is exactly one. A wiki link such as
 * `[[2025/Budget]]` may be to a note not yet written, and any folder may have a README, so those are left.
 */
export function mendLinks(
  text: string,
  path: string,
  namesakes: (target: string) => string[],
  onMend: (from: string, to: string) => void,
): string {
  return rewriteTargets(text, path, (link, wanted) => {
    if (wanted?.kind !== "markdown" || linkName(wanted.target) === "readme") return undefined;
    const candidates = namesakes(wanted.target);
    const [only] = candidates;
    if (!only || candidates.length > 1 || only === path || resolveLink(wanted, path, candidates)) return undefined;
    onMend(wanted.target, only);
    return formatTarget(link, path, only, candidates);
  });
}

function rewriteTargets(
  text: string,
  path: string,
  choose: (link: Link, wanted?: LinkTarget) => string | undefined,
): string {
  const links = linksIn(text, findBlock(text)?.bodyStart ?? 0);
  return rewriteLinks(text, links, (link) => choose(link, linkTarget(link, path)));
}

/** A new target in the style of the link: absolute, relative, or a wiki name that is long enough to be unique. */
function formatTarget(link: Link, newPath: string, target: string, namesakes: string[]): string {
  if (link.kind === "wiki") {
    const unique = namesakes.filter((other) => linkName(other) === linkName(target)).length === 1;
    const shortest = unique && !link.target.includes("/") ? posix.basename(target) : target.slice(1);
    const name = shortest.replace(/\.md$/i, "");
    return unique || resolveLink({ kind: "wiki", target: name }, newPath, namesakes) === target ? name : `/${name}`;
  }
  if (link.target.startsWith("/")) return target;
  // `posix.relative` drops a ".." at the root. Placeholder folders above it keep a link that leaves the bundle intact.
  const above = "/-".repeat(target.split("/").filter((name) => name === "..").length);
  const relative = posix.relative(above + posix.dirname(newPath), above + target) || ".";
  return link.target.startsWith("./") && !relative.startsWith(".") ? `./${relative}` : relative;
}
