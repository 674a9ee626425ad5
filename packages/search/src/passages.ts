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
    const passages: Passage[] = [];
    for (let start = 0; start < text.length; ) {
      const end = passageEnd(text, start);
      const slice = text.slice(start, end);
      const indent = slice.search(/\S/);
      if (indent >= 0) passages.push({ heading, text: slice.trim(), offset: offset + start + indent });
      start = end;
    }
    return passages.length === 0 && heading ? [{ heading, text: "", offset }] : passages;
  });
}

function passageEnd(text: string, start: number): number {
  const left = text.length - start;
  if (left <= PASSAGE_CHARS) return text.length;
  const even = Math.ceil(left / Math.ceil(left / PASSAGE_CHARS));
  const window = text.slice(start, start + Math.min(PASSAGE_CHARS, Math.ceil(even * 1.25)));
  for (const mark of BREAKS) {
    const at = window.lastIndexOf(mark);
    if (at > even / 2) return start + at + mark.length;
  }
  return start + (window.slice(0, even).isWellFormed() ? even : even - 1);
}
