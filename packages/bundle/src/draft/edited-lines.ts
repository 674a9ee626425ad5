import { eolOf, withEol } from "@librarian/base/encoding";
import { diffArrays } from "diff";

/**
 * Carries the result of a text editor over to a file's text, so that each line that was left alone keeps its bytes
 * and its line end. `stored` is the text that the editor was given, and `edited` is what it returned.
 */
export function applyEditedLines(stored: string, edited: string): string {
  const changes = diffArrays(linesOf(withEol(stored)), linesOf(withEol(edited)), { timeout: 2000 });
  if (!changes) return withEol(edited, eolOf(stored));
  const storedLines = linesOf(stored);
  let result = "";
  let next = 0;
  for (const { added, removed, value: lines } of changes) {
    if (added) {
      // A new line gets the line end of the line that it replaces or follows.
      const eol = /\r\n|\r|\n/.exec(storedLines[next - 1] ?? "")?.[0] ?? eolOf(stored);
      result += withEol(lines.join(""), eol);
      continue;
    }
    if (!removed) result += storedLines.slice(next, next + lines.length).join("");
    next += lines.length;
  }
  return result;
}

/** The lines of a text, each with its line end. */
function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}
