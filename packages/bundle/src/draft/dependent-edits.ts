import { readText } from "@librarian/base/encoding";
import { linkedPath, parseConcept } from "@librarian/okf";
import { linkName, linksIn } from "../links.ts";
import type { Edit } from "../types.ts";

/** A shorter line, such as a heading, turns up in two files by chance. */
const MIN_MOVED_LINE = 20;

/**
 * Pairs of paths whose edits would break a link or lose a line if only one landed: a file that links to a new one, a
 * file that linked to a deleted one, and a file that hands a line over to another.
 */
export function dependentEdits(edits: Edit[]): [string, string][] {
  const changes = edits.map(({ path, before, after }) => {
    const [old, now] = [before ? readText(before) : "", after ? readText(after) : ""];
    const [oldLines, newLines] = [longLinesOf(old), longLinesOf(now)];
    return {
      path,
      name: linkName(path),
      created: !before,
      deleted: !after,
      linked: linkedNames(old, path),
      links: linkedNames(now, path),
      lost: oldLines.difference(newLines),
      gained: newLines.difference(oldLines),
    };
  });
  return changes.flatMap((one) =>
    changes
      .filter(
        (other) =>
          (other.created && one.links.has(other.name)) ||
          (other.deleted && !one.deleted && one.linked.has(other.name)) ||
          !one.lost.isDisjointFrom(other.gained),
      )
      .map((other): [string, string] => [one.path, other.path]),
  );
}

/** The file names, as `linkName` gives them, that a text links to. */
export function linkedNames(text: string, from: string): Set<string> {
  return new Set(linksIn(text, 0).map(({ target }) => linkName(linkedPath(target, from))));
}

/** The lines of the body. Frontmatter is left out, since every file that a worker writes gains the same `generated`. */
function longLinesOf(text: string): Set<string> {
  const lines = text.slice(parseConcept(text, "").bodyStart).split("\n");
  return new Set(lines.map((line) => line.trim()).filter(({ length }) => length >= MIN_MOVED_LINE));
}
