// `log.md` only grows, so these functions decode no more of it than they need. That takes UTF-8, in which the file
// can be cut at any line end; in another encoding it is decoded whole.

import { isUtf8 } from "node:buffer";
import { editBytes, readText } from "@librarian/base/encoding";
import { readBytes, sameBytes } from "@librarian/base/files";
import { addLogEntry, type LogEntry, logEntries, removeLogEntries } from "@librarian/okf";
import { locate, statOf } from "../paths.ts";
import type { Edit } from "../types.ts";

const LOG = "/log.md";
const FIRST_BYTES = 64 * 1024;

/** The newest entries of a log. */
export function newestEntries(log: Uint8Array, limit: number): LogEntry[] {
  const head = headOf(log, (text) => logEntries(text).drop(limit).some(Boolean));
  const entries = logEntries(readText(head)).take(limit);
  return [...entries].map(({ date, text }) => ({ date, text }));
}

/** The edit, if any, that adds lines at the top of their day, in their order. */
export function addToLog(root: string, date: string, lines: string[]): Edit[] {
  return editLog(root, (log) => {
    const head = headOf(log, (text) => logEntries(text).some((entry) => entry.date <= date));
    const edited = editBytes(head, (old) =>
      lines.reduceRight((text, line) => addLogEntry(text, { date, text: line }), old),
    );
    return Buffer.concat([edited, log.subarray(head.length)]);
  });
}

/** The edit, if any, that removes the entries which hold any of some texts. */
export function removeFromLog(root: string, texts: string[]): Edit[] {
  const holdsAny = ({ text }: LogEntry): boolean => texts.some((one) => text.includes(one));
  const remove = (part: Buffer): Uint8Array => editBytes(part, (text) => removeLogEntries(text, holdsAny));
  return editLog(root, (log) => {
    if (!isUtf8(log)) return remove(log);
    return Buffer.concat(daysOf(log).map((days) => (texts.some((text) => days.includes(text)) ? remove(days) : days)));
  });
}

/** A symbolic link is left alone, and so is `Log.md` on a disk that ignores case. */
function editLog(root: string, edit: (log: Buffer) => Uint8Array): Edit[] {
  if (statOf(root + LOG)?.isFile() === false || locate(root, LOG) !== LOG) return [];
  const before = readBytes(root + LOG);
  const log = before ?? Buffer.alloc(0);
  const after = edit(log);
  return sameBytes(log, after) ? [] : [{ path: LOG, before, after }];
}

/** A start of the log, in whole lines, whose text `isEnough`; or all of it. */
function headOf(log: Uint8Array, isEnough: (text: string) => boolean): Uint8Array {
  if (!isUtf8(log)) return log;
  for (let size = FIRST_BYTES; size < log.length; size *= 4) {
    const head = log.subarray(0, log.lastIndexOf(10, size) + 1);
    if (isEnough(readText(head))) return head;
  }
  return log;
}

/** The log in parts, each of whole days. */
function daysOf(log: Buffer): Buffer[] {
  const starts = [0];
  for (let at = log.indexOf("\n## ", FIRST_BYTES); at >= 0; at = log.indexOf("\n## ", at + 1)) {
    const isDay = /^\d{4}-\d\d-\d\d/.test(log.toString("latin1", at + 4, at + 14));
    if (isDay && at - (starts.at(-1) ?? 0) >= FIRST_BYTES) starts.push(at + 1);
  }
  return starts.map((start, i) => log.subarray(start, starts[i + 1]));
}
