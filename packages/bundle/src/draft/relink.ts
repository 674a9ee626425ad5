import { existsSync } from "node:fs";
import { posix } from "node:path";
import { findBlock, type Link, linkedPath, rewriteLinks } from "@librarian/okf";
import { type LinkTarget, linkName, linksIn, linkTarget, resolveLink } from "../links.ts";

/** A lookup of the concepts that have the same file name as a link's target. */
type Namesakes = (target: string) => string[];

/** A move in the bundle at `root`, and the concepts that had each file name before it. */
export interface Move {
  root: string;
  from: string;
  to: string;
  namesakes: Namesakes;
}

/** The text of the file at `path`, with its links and frontmatter paths as they must be after a move. */
export function afterMove(text: string, path: string, { root, from, to, namesakes }: Move): string {
  const newPath = path === from ? to : path;
  const namesakesAfter: Namesakes = (name) => [
    ...namesakes(name).filter((other) => other !== from),
    ...(linkName(name) === linkName(to) ? [to] : []),
  ];
  return rewriteTargets(text, path, (link, wanted) => {
    const resolved = wanted && resolveLink(wanted, path, namesakes(wanted.target));
    if (!resolved) {
      // The moved concept's other relative links, as to attachments, now start from another folder.
      if (posix.dirname(path) === posix.dirname(newPath) || !startsBeside(root, link, path)) return undefined;
      return formatTarget(link, newPath, linkedPath(link.target, path), []);
    }
    const meant = resolved === from ? to : resolved;
    // A path that led straight to its concept must go on doing so, because other readers know no fallback.
    const wasDirect = resolveLink({ ...wanted, fallback: null }, path, namesakes(wanted.target)) === resolved;
    const leadsThere = (target: string): boolean => {
      const now = linkTarget({ ...link, target }, newPath);
      if (now && wasDirect) now.fallback = null;
      return now !== undefined && resolveLink(now, newPath, namesakesAfter(now.target)) === meant;
    };
    if (leadsThere(link.target)) return undefined;
    const written = link.kind === "wiki" || /\.md$/i.test(link.target) ? meant : meant.replace(/\.md$/i, "");
    if (!wasDirect && leadsThere(written.slice(1))) return written.slice(1);
    return formatTarget(link, newPath, written, namesakesAfter(meant));
  });
}

/** Points each broken link at the place that its concept is known to have moved to. */
export function mendLinks(
  text: string,
  path: string,
  movedTo: (missing: string) => string | undefined,
  namesakes: Namesakes,
): string {
  return rewriteTargets(text, path, (link, wanted) => {
    if (wanted?.kind !== "markdown" || resolveLink(wanted, path, namesakes(wanted.target))) return undefined;
    const to = movedTo(wanted.target);
    return to && formatTarget(link, path, to, []);
  });
}

/** Whether a link that means no concept starts from its file's folder, and not from the root or by a name. */
function startsBeside(root: string, { kind, target }: Link, path: string): boolean {
  if (/^\.\.?(?:\/|$)/.test(target)) return true;
  if (kind === "wiki" || target.startsWith("/")) return false;
  return (kind === "markdown" && /\.md$/i.test(target)) || existsSync(root + linkedPath(target, path));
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
  // A field that holds a bare word is no longer a path.
  const isBareField = link.kind === "field" && !/[./]/.test(relative);
  return (link.target.startsWith("./") || isBareField) && !relative.startsWith(".") ? `./${relative}` : relative;
}
