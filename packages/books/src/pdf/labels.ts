import { level } from "./glyphs.ts";
import type { Line } from "./types.ts";

/** Margin numbers are used only when this many pages in a row count upwards. A shorter file needs all its pages. */
const MIN_STREAK = 3;
const ALONE = /^(?:page |p\. ?|[-–—] ?)?(\d{1,5})(?: ?[-–—]| ?(?:\/|of) ?\d+)?$/i;
const AT_AN_END = /^(\d{1,5}) +\D|(?<!\b(?:chapter|section|part|figure|table|slide|step|lesson|exercise)) (\d{1,5})$/gi;

/** The numbers in a page's top and bottom lines that may be its page number. */
export function numbersInMargins(lines: Line[]): number[] {
  const byHeight = lines.toSorted((a, b) => a.top - b.top);
  const edge = (ordered: Line[]): number[] => {
    const [outermost] = ordered;
    const row = ordered.filter((line) => outermost && level(line, outermost));
    const inner = ordered[row.length];
    // A running head stands apart from the text. A number at the end of an ordinary line does not.
    const apart = (line: Line): boolean => !!inner && Math.abs(inner.top - line.top) > 1.8 * (line.bottom - line.top);
    return row.flatMap((line) => {
      const alone = ALONE.exec(line.text);
      if (alone) return [Number(alone[1])];
      return apart(line) ? [...line.text.matchAll(AT_AN_END)].map((match) => Number(match[1] ?? match[2])) : [];
    });
  };
  return [...edge(byHeight), ...edge(byHeight.toReversed())];
}

/**
 * Each page's printed number, where that is not its position. The labels that the file declares come first. A file that
 * declares none, as most articles and scans do not, gets the numbers in its margins where they count up with the pages.
 */
export function printedLabels(declared: string[], margins: number[][]): (string | undefined)[] {
  const differing = (label: string | undefined, index: number) =>
    label && label !== `${index + 1}` ? label : undefined;
  return (declared.some(differing) ? declared : countedLabels(margins)).map(differing);
}

function countedLabels(margins: number[][]): (string | undefined)[] {
  const labels = margins.map((): string | undefined => undefined);
  const shown = margins.flatMap((numbers, index) =>
    [...new Set(numbers)].map((number) => ({ index, shift: number - index })),
  );
  const streaks = [...Map.groupBy(shown, (page) => page.shift)].flatMap(([shift, pages]) => {
    const found: { shift: number; first: number; last: number; count: number }[] = [];
    for (const { index } of pages) {
      const streak = found.at(-1);
      // A plate or the first page of a chapter shows no number, but counts.
      if (streak && index - streak.last <= 3) Object.assign(streak, { last: index, count: streak.count + 1 });
      else found.push({ shift, first: index, last: index, count: 1 });
    }
    return found;
  });
  const needed = Math.max(2, Math.min(MIN_STREAK, margins.length));
  for (const { shift, first, last, count } of streaks.sort((a, b) => b.count - a.count)) {
    if (count < needed) break;
    for (let index = first; index <= last; index++) labels[index] ??= `${index + shift}`;
  }
  return labels;
}
