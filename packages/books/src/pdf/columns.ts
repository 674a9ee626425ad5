import { heightOf } from "./glyphs.ts";
import type { Run } from "./types.ts";

/** A column has at least this many lines, and is at least this many line heights wide. Anything smaller is taken as a table. */
const MIN_LINES = 3;
const MIN_WIDTH = 7;

/**
 * Puts runs in reading order. Most PDFs draw one column after the other, and their order is kept. Where a stretch of the
 * page is drawn row by row across a gutter, its left column is moved before the rest.
 */
export function inReadingOrder(runs: Run[]): Run[] {
  for (const gutter of gutters(runs)) {
    const stretches = splitAt(gutter, runs);
    if (!stretches.some((stretch) => interleaved(stretch, gutter))) continue;
    return stretches.flatMap((stretch) =>
      interleaved(stretch, gutter) ? sides(stretch, gutter).flatMap(inReadingOrder) : inReadingOrder(stretch),
    );
  }
  return runs;
}

/** The places, from the left, just before which several long runs start. */
function gutters(runs: Run[]): number[] {
  const starts = Map.groupBy(runs.filter(isLong), (run) => Math.round(run.left));
  const shared = [...starts].filter(([, group]) => group.length >= MIN_LINES - 1);
  return shared.map(([left]) => left - 2).sort((a, b) => a - b);
}

/** Cuts the runs before and after each one that crosses the gutter, such as a title, and at each wide blank band. */
function splitAt(gutter: number, runs: Run[]): Run[][] {
  const crosses = (run: Run): boolean => run.left < gutter && run.right > gutter;
  const stretches: Run[][] = [];
  let lowest = 0;
  for (const [index, run] of runs.entries()) {
    const last = runs[index - 1];
    if (!last || crosses(last) !== crosses(run) || run.top - lowest > 2 * heightOf(run)) {
      stretches.push([]);
      lowest = run.bottom;
    }
    stretches.at(-1)?.push(run);
    lowest = Math.max(lowest, run.bottom);
  }
  return stretches;
}

function sides(runs: Run[], gutter: number): Run[][] {
  return [runs.filter((run) => run.left < gutter), runs.filter((run) => run.left >= gutter)];
}

function interleaved(runs: Run[], gutter: number): boolean {
  const crossings = runs.filter((run, index) => run.left >= gutter && (runs[index - 1]?.left ?? gutter) < gutter);
  return crossings.length >= MIN_LINES && sides(runs, gutter).every(isProse);
}

/** Whether runs look like running text, and not like the cells of a table or code beside its comments. */
function isProse(runs: Run[]): boolean {
  const widths = runs.map((run) => run.right - run.left).sort((a, b) => a - b);
  const full = widths[Math.floor(0.9 * (widths.length - 1))] ?? 0;
  const long = runs.filter((run) => isLong(run) && run.right - run.left >= 0.7 * full && wordy(run.text));
  // In running text a line carries on the sentence of the one before; the cells of a table each start anew.
  const carried = long.filter((run) => !/^[\p{Lu}\p{N}\p{P}\p{S}]/u.test(run.text));
  return long.length >= 0.6 * runs.length && carried.length >= 0.25 * long.length;
}

function wordy(text: string): boolean {
  return /(\p{L}[,.;:]? \S+ \S)|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{6}/u.test(text);
}

function isLong(run: Run): boolean {
  return run.right - run.left >= MIN_WIDTH * heightOf(run);
}
