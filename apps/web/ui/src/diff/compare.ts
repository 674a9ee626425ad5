import { diffArrays } from "diff";

/** A stretch of a line. `changed` marks the words that differ from the line's other version. */
export interface Span {
  text: string;
  changed: boolean;
}

export interface Line {
  number: number;
  /** Without the line's end. */
  spans: Span[];
  /** What is unusual about the line's end, where that is part of the change. */
  ending?: "CRLF" | "CR" | "LF" | "no newline at the end";
}

/** Lines that are the same on both sides, or lines that took each other's place. */
export interface Block {
  same: boolean;
  before: Line[];
  after: Line[];
}

export interface Comparison {
  blocks: Block[];
  added: number;
  removed: number;
}

/** Past these times the texts are shown as wholly replaced, or the lines without marked words. Both are still exact. */
const LINES_MS = 1000;
const WORDS_MS = 300;
/** Words are marked only where this share of the shorter side stayed. Otherwise the marks would be noise. */
const LEAST_KEPT = 0.4;

/** Compares two texts by line, and the changed lines by word. */
export function compare(before: string, after: string): Comparison {
  const old = linesOf(before);
  const now = linesOf(after);
  const whole = [
    { added: false, removed: true, value: old },
    { added: true, removed: false, value: now },
  ];
  const changes = (old.length && now.length && diffArrays(old, now, { timeout: LINES_MS })) || whole;
  const runs: { same: boolean; old: string[]; now: string[] }[] = [];
  for (const { added, removed, value } of changes.filter((change) => change.value.length > 0)) {
    const same = !added && !removed;
    if (runs.at(-1)?.same !== same) runs.push({ same, old: [], now: [] });
    const run = runs.at(-1) as (typeof runs)[number];
    if (!added) run.old = run.old.concat(value);
    if (!removed) run.now = run.now.concat(value);
  }

  const result: Comparison = { blocks: [], added: 0, removed: 0 };
  const deadline = Date.now() + WORDS_MS;
  let [oldAt, nowAt] = [1, 1];
  for (const { same, old, now } of runs) {
    const marked = same ? undefined : markWords(old, now, deadline - Date.now());
    const endingsDiffer = !same && new Set([...old, ...now].map(endingOf)).size > 1;
    const lines = (texts: string[], first: number, spans?: Span[][]): Line[] =>
      texts.map((text, at) => ({
        number: first + at,
        spans: spans?.[at] ?? [{ text: withoutEnd(text), changed: false }],
        ending: endingsDiffer && endingOf(text) !== "LF" ? endingOf(text) : undefined,
      }));
    result.blocks.push({ same, before: lines(old, oldAt, marked?.[0]), after: lines(now, nowAt, marked?.[1]) });
    oldAt += old.length;
    nowAt += now.length;
    result.removed += same ? 0 : old.length;
    result.added += same ? 0 : now.length;
  }
  return result;
}

function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

function withoutEnd(line: string): string {
  return line.replace(/[\r\n]+$/, "");
}

function endingOf(line: string): Line["ending"] {
  if (line.endsWith("\r\n")) return "CRLF";
  if (line.endsWith("\r")) return "CR";
  return line.endsWith("\n") ? "LF" : "no newline at the end";
}

/** The spans of each side's lines. The block is compared as a whole, so that rewrapped prose shows only its new words. */
function markWords(old: string[], now: string[], timeout: number): [Span[][], Span[][]] | undefined {
  if (!old.length || !now.length || timeout <= 0) return undefined;
  const words = (lines: string[]): string[] =>
    lines
      .map(withoutEnd)
      .join("\n")
      .match(
        /\d[\d:.,TZ-]*[\dZ]|[\p{sc=Latin}\p{sc=Cyrl}\p{sc=Grek}\p{sc=Arab}\p{sc=Hebr}\p{N}\p{M}_]+|[ \t]+|[\s\S]\p{M}*/gu,
      ) ?? [];
  const changes = diffArrays(words(old), words(now), { timeout });
  if (!changes) return undefined;
  const side = (other: "added" | "removed"): Span[] =>
    changes
      .filter((change) => !change[other])
      .map(({ value, added, removed }) => ({ text: value.join(""), changed: added || removed }));
  const size = (spans: Span[]): number => spans.reduce((sum, { text }) => sum + text.replace(/\s/g, "").length, 0);
  const left = side("added");
  const right = side("removed");
  if (size(left.filter((span) => !span.changed)) < LEAST_KEPT * Math.min(size(left), size(right))) return undefined;
  return [toLines(left), toLines(right)];
}

/** Cuts spans at line breaks. A space between two changed words is marked with them. */
function toLines(spans: Span[]): Span[][] {
  const lines: Span[][] = [[]];
  spans.forEach((span, at) => {
    const changed = span.changed || (span.text === " " && !!spans[at - 1]?.changed && !!spans[at + 1]?.changed);
    span.text.split("\n").forEach((text, piece) => {
      if (piece > 0) lines.push([]);
      const line = lines.at(-1) as Span[];
      const last = line.at(-1);
      if (last?.changed === changed) last.text += text;
      else if (text) line.push({ text, changed });
    });
  });
  return lines;
}
