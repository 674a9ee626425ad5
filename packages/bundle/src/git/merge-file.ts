import { editBytes, readText } from "@librarian/base/encoding";
import { oneLine } from "@librarian/base/text";
import {
  addLogEntry,
  findLinks,
  type LogEntry,
  linkedPath,
  logEntries,
  removeIndexEntries,
  removeLogEntries,
} from "@librarian/okf";
import { diff3Merge } from "node-diff3";
import { mergeConcept } from "../draft/merge.ts";
import { isConceptPath } from "../paths.ts";

/**
 * Merges two clones' versions of any file of a bundle, or returns undefined. A log or an index always merges.
 * `isContested` tells the files that both sides have changed.
 */
export function mergeFile(
  path: string,
  base: Uint8Array | undefined,
  ours: Uint8Array,
  theirs: Uint8Array,
  isContested: (path: string) => boolean,
): Uint8Array | undefined {
  if (isConceptPath(path)) return mergeConcept(base ?? new Uint8Array(), ours, theirs);
  if (!/\/(?:log|index)\.md$/i.test(path)) return undefined;
  const original = base ? readText(base) : "";
  const other = readText(theirs);
  return editBytes(ours, (text) =>
    /\/log\.md$/i.test(path)
      ? mergeLog(original, text, other)
      : mergeIndex(original, text, other, (target) => isContested(linkedPath(target, path))),
  );
}

/** An index that one side emptied and the other changed keeps what that side added or reworded, if anything. */
export function withoutOldEntries(
  path: string,
  base: Uint8Array,
  changed: Uint8Array,
  isContested: (path: string) => boolean,
): Uint8Array | undefined {
  if (!path.endsWith("/index.md")) return changed;
  const lines = new Set(linesOf(readText(changed)));
  const gone = linesOf(readText(base)).flatMap((line) =>
    findLinks(line)
      .map(({ target }) => linkedPath(target, path))
      .filter((target) => lines.has(line) || isContested(target)),
  );
  const left = editBytes(changed, (text) => removeIndexEntries(text, path, gone));
  return readText(left).trim() ? left : undefined;
}

/** Ours, with the entries that they added and without those that they removed. */
function mergeLog(base: string, ours: string, theirs: string): string {
  const clean = mergeLines(base, ours, theirs, () => undefined);
  if (clean !== undefined) return clean;
  const original = [...logEntries(base)];
  const other = [...logEntries(theirs)];
  const removed = matchOnce(without(original, other));
  const added = without(without(other, original), without([...logEntries(ours)], original));
  const merged = added.reduceRight(addLogEntry, removeLogEntries(ours, removed));
  // A person's own log, or their lines in ours, need not be entries.
  const known = new Set(linesOf(base));
  const isThere = (line: string): boolean => known.has(line) || merged.includes(oneLine(line.replace(/^[*+-] /, "")));
  return linesOf(theirs).every(isThere) ? merged : (mergeLines(base, ours, theirs, bothSides) ?? ours);
}

/** Our lines but those that they removed, then the lines that they added. */
function bothSides(original: string[], mine: string[], other: string[]): string[] {
  const isOld = (line: string): boolean => line.trim() !== "" && original.includes(line);
  return [...mine.filter((line) => !isOld(line) || other.includes(line)), ...other.filter((line) => !isOld(line))];
}

/**
 * Where both sides changed the same lines, both sides' lines stay. A contested concept is listed once, and only if both
 * sides still list it: its entries differ because its versions do, and those are kept anyway.
 */
function mergeIndex(base: string, ours: string, theirs: string, isContested: (target: string) => boolean): string {
  const subject = (line: string): string =>
    (/^\s*[*+-] /.test(line) ? findLinks(line)[0]?.target : undefined) ?? line.trim();
  const merged = mergeLines(base, ours, theirs, (original, mine, other) => {
    const [before, here, there] = [original, mine, other].map(
      (lines) => new Map(lines.map((line) => [subject(line), line])),
    );
    const kept = mine.flatMap((line) => {
      const about = subject(line);
      if (line.trim() !== "" && before?.get(about) === line) return there?.get(about) ?? [];
      return before?.has(about) && !there?.has(about) && isContested(about) ? [] : line;
    });
    const isListedOnce = (about: string): boolean =>
      isContested(about) && [before, here].some((side) => side?.has(about));
    const isNew = (line = ""): boolean =>
      line.trim() !== "" && !original.includes(line) && !kept.includes(line) && !isListedOnce(subject(line));
    const setsOff = (line = ""): boolean => isNew(line) && !/^\s*[*+-] /.test(line);
    // A blank line comes along only where it sets off a new heading or paragraph.
    return [
      ...kept,
      ...other.filter((line, i) => (line.trim() ? isNew(line) : setsOff(other[i - 1]) || setsOff(other[i + 1]))),
    ];
  });
  const listed = new Set<string>();
  const isRepeat = (line: string): boolean => {
    if (!/^[*+-] \[/.test(line)) return false;
    // An entry that a person has put under two headings stays under both.
    const repeat = listed.has(line) && !ours.includes(line, ours.indexOf(line) + 1);
    listed.add(line);
    return repeat;
  };
  return linesOf(merged ?? ours)
    .filter((line) => !isRepeat(line))
    .join("");
}

/** A three-way merge by lines. `resolveOverlap` decides each overlap, or gives up on the merge. */
function mergeLines(
  base: string,
  ours: string,
  theirs: string,
  resolveOverlap: (original: string[], mine: string[], other: string[]) => string[] | undefined,
): string | undefined {
  const [original, mine, other] = [linesOf(base), linesOf(ours), linesOf(theirs)];
  const parts = diff3Merge(mine, original, other).map(
    ({ ok, conflict }) => ok ?? (conflict && resolveOverlap(conflict.o, conflict.a, conflict.b)),
  );
  return parts.includes(undefined) ? undefined : parts.flat().join("");
}

function linesOf(text: string): string[] {
  return text ? text.replace(/(?<!\n)$/, "\n").split(/(?<=\n)/) : [];
}

/** The entries of `all` that `some` does not account for. Equal entries count one by one. */
function without(all: LogEntry[], some: LogEntry[]): LogEntry[] {
  const take = matchOnce(some);
  return all.filter((entry) => !take(entry));
}

/** A filter that matches each entry at most as many times as it occurs in `entries`. */
function matchOnce(entries: LogEntry[]): (entry: LogEntry) => boolean {
  const left = Map.groupBy(entries, ({ date, text }) => date + text);
  return ({ date, text }) => left.get(date + text)?.pop() !== undefined;
}
