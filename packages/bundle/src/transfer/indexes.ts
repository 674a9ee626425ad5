/** A person's own words in the files that Librarian otherwise writes itself: `index.md` and `log.md`. */
import { posix } from "node:path";
import { editBytes, readText } from "@librarian/base/encoding";
import { readBytes, sameBytes } from "@librarian/base/files";
import { emptyIndex, setIndexEntries } from "@librarian/okf";
import { entriesOnDisk } from "../changes/index-entries.ts";
import type { Edit } from "../types.ts";

/** A line of the log as Librarian writes it: the title, a day, or an entry that starts with its label. */
const GENERATED_LOG_LINE = /^(?:# Log$|## \d{4}-\d\d-\d\d$|[*+-] \*\*\w+\*\* )/;

export function isIndexPath(path: string): boolean {
  return path.endsWith("/index.md");
}

/** Whether an index has a line that Librarian would not write again from the concepts beside it. */
export function isHandWrittenIndex(root: string, path: string, bytes: Uint8Array): boolean {
  const entries = entriesOnDisk(root, posix.dirname(path), new Set());
  const generated = new Set(filledLines(setIndexEntries(emptyIndex(path), path, entries)));
  return filledLines(readText(bytes)).some((line) => !generated.has(line));
}

/** Librarian writes only the log at the root. */
export function isHandWrittenLog(path: string, bytes: Uint8Array): boolean {
  return path !== "/log.md" || filledLines(readText(bytes)).some((line) => !GENERATED_LOG_LINE.test(line));
}

/**
 * The edit, if any, that brings an exported index back. It also lists the concepts that only this bundle has, which
 * are those on disk and not in `imported`.
 */
export function importedIndex(root: string, path: string, bytes: Uint8Array, imported: Set<string>): Edit | undefined {
  const before = readBytes(root + path);
  if (sameBytes(before, bytes)) return undefined;
  const own = entriesOnDisk(root, posix.dirname(path), imported);
  const after = own.length > 0 ? editBytes(bytes, (text) => setIndexEntries(text, path, own)) : bytes;
  return sameBytes(before, after) ? undefined : { path, before, after };
}

function filledLines(text: string): string[] {
  const lines = text.split(/[\r\n]/).map((line) => line.trimEnd());
  return lines.filter(Boolean);
}
