import type { Passage } from "./types.ts";

/** The longest passage, in characters. */
const PASSAGE_CHARS = 1000;
/** Where to end a passage, best first. */
const BREAKS = ["\n\n", "\n", ". ", "。", " "];

/**
 * Splits sections into passages of similar length, at paragraphs where it can. Each passage is an exact slice of its
 * section. A section with a heading and no text gives one empty passage, so that the heading is found.
 */
export function toPassages(sections: Passage[]): Passage[] {
  return sections.flatMap(({ heading, text, offset }) => {
    const passages = split(text, PASSAGE_CHARS).map((part) => ({
      heading,
      text: part.text,
      offset: offset + part.offset,
    }));
    return passages.length === 0 && heading ? [{ heading, text: "", offset }] : passages;
  });
}

/** Slices of a text without blank lines at their ends, of similar length and at most `size` characters. */
export function split(text: string, size: number): { text: string; offset: number }[] {
  const parts = [];
  for (let start = 0; start < text.length; ) {
    const slice = text.slice(start, partEnd(text, start, size));
    const first = slice.search(/\S/);
    // The first line keeps its indent, which matters in code.
    const from = slice.lastIndexOf("\n", first) + 1;
    if (first >= 0) parts.push({ text: slice.slice(from).trimEnd(), offset: start + from });
    start += slice.length;
  }
  return parts;
}

function partEnd(text: string, start: number, size: number): number {
  const left = text.length - start;
  if (left <= size) return text.length;
  const partsLeft = Math.ceil(left / size);
  const evenSize = Math.ceil(left / partsLeft);
  const window = text.slice(start, start + Math.min(size, Math.ceil(evenSize * 1.25)));
  for (const mark of BREAKS) {
    const at = window.lastIndexOf(mark);
    if (at > evenSize / 2) return start + at + mark.length;
  }
  const splitsCharacter = !window.slice(0, evenSize).isWellFormed();
  return start + (splitsCharacter ? evenSize - 1 : evenSize);
}
