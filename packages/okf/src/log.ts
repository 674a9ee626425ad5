import { eolOf } from "@librarian/base/encoding";
import { oneLine } from "@librarian/base/text";
import { appendText } from "./edit.ts";
import { escapeHtml } from "./links.ts";

/** One bullet of `log.md`. */
export interface LogEntry {
  /** YYYY-MM-DD, from the heading above it. */
  date: string;
  /** Markdown, on one line. */
  text: string;
}

const DAY = /^##[ \t]+(\d{4}-\d\d-\d\d).*(?:\r\n|\r|\n|$)/gm;
const ENTRY = /^[*+-][ \t]+(.*(?:(?:\r\n|\r|\n)[ \t]+\S.*)*)(?:\r\n|\r|\n|$)/gm;

/** The entries of a log in the file's order, which is newest first. They are parsed as they are consumed. */
export function* logEntries(text: string): Generator<LogEntry & { start: number; end: number }> {
  let date: string | undefined;
  for (const match of text.matchAll(new RegExp(`${DAY.source}|${ENTRY.source}`, "gm"))) {
    if (match[1]) date = match[1];
    else if (date)
      yield { date, text: oneLine(match[2] ?? ""), start: match.index, end: match.index + match[0].length };
  }
}

/** Adds an entry at the top of its day, in the file's own style. No other byte changes. */
export function addLogEntry(text: string, entry: LogEntry): string {
  const eol = eolOf(text);
  const [first] = logEntries(text);
  const bullet = `${first ? text.charAt(first.start) : "*"} ${escapeHtml(oneLine(entry.text))}`;
  const insert = (at: number, lines: string): string => text.slice(0, at) + lines + text.slice(at);
  for (const day of text.matchAll(DAY)) {
    if ((day[1] ?? "") > entry.date) continue;
    if (day[1] !== entry.date) return insert(day.index, [`## ${entry.date}`, "", bullet, "", ""].join(eol));
    const end = day.index + day[0].length;
    const blank = /^\s*[\r\n]/.exec(text.slice(end, end + 100))?.[0].length ?? 0;
    return insert(end + blank, (/[\r\n]$/.test(day[0]) ? "" : eol) + bullet + eol);
  }
  return appendText(text || "# Log\n", `## ${entry.date}\n\n${bullet}`);
}

/** Removes the entries that `shouldRemove` picks, and the heading of a day that this leaves empty. */
export function removeLogEntries(text: string, shouldRemove: (entry: LogEntry) => boolean): string {
  const kept: string[] = [];
  const days = new Set<string>();
  let from = 0;
  for (const { date, start, end } of logEntries(text).filter(shouldRemove)) {
    kept.push(text.slice(from, start));
    days.add(date);
    from = end;
  }
  if (days.size === 0) return text;
  return [...kept, text.slice(from)]
    .join("")
    .replace(/^## (\d{4}-\d\d-\d\d)\s*(?=^## |(?![\s\S]))/gm, (heading, day: string) => (days.has(day) ? "" : heading));
}
