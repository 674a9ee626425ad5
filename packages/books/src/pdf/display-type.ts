import { isDrawnSpace, isSpace, lettersOf, type Span } from "./glyphs.ts";
import { AFTER_DROP_CAP } from "./spelling.ts";
import type { Glyph } from "./types.ts";

/** In ems: letters further apart than the first are spaced, and than the second are the cells of a table. */
const MIN_TRACKING = 0.06;
const MAX_TRACKING = 1.05;
/** In ems: how much more than its letters the words of a spaced heading are apart. */
const WORD_GAP = 0.17;
const DROP_CAP = /^[“‘"'«„¿¡]?\p{Lu}['’]?$/u;

/** Moves each drop cap, wherever the file draws it, into the first character of the top line beside it. */
export function joinDropCaps(spans: Span[]): Glyph[] {
  const moved: Glyph[] = [];
  for (const { glyphs, last: cap } of spans) {
    if (glyphs.length > 3 || !DROP_CAP.test(lettersOf(glyphs))) continue;
    const isBeside = ({ first, glyphs: line }: Span): boolean =>
      line.length > 1 &&
      cap.size > 1.8 * first.size &&
      Math.abs(first.left - cap.right) < first.size &&
      first.baseline < cap.baseline - 0.4 * first.size &&
      first.baseline > cap.baseline - 0.8 * cap.size;
    const [top] = spans.filter(isBeside).sort((a, b) => a.first.baseline - b.first.baseline);
    if (!top || !/^[\p{L}'’]/u.test(top.first.text)) continue;
    top.first.text = lettersOf(glyphs) + AFTER_DROP_CAP + top.first.text;
    moved.push(...glyphs);
  }
  return moved;
}

/** Widens the letters of `C H A P T E R` until they touch. Returns the spaces that PDFium had put between them. */
export function closeLetterSpacing(spans: Span[], page: Glyph[]): Glyph[] {
  return spans.flatMap(({ glyphs }) => looseStretches(glyphs)).flatMap((letters) => closeUp(letters, page));
}

/** The stretches of four or more characters of which none touches a neighbour. */
function looseStretches(glyphs: Glyph[]): Glyph[][] {
  const stretches: Glyph[][] = [];
  let start = 0;
  for (let at = 0; at < glyphs.length; at++) {
    const gap = gapAfter(glyphs, at);
    if (gap > MIN_TRACKING && gap < 2.5 * MAX_TRACKING) continue;
    const touches = Math.abs(gap) <= MIN_TRACKING || (gap < 0 && gap > -1);
    const end = touches ? at : at + 1;
    if (end - start >= 4) stretches.push(glyphs.slice(start, end));
    start = touches ? at + 2 : at + 1;
  }
  return stretches;
}

function closeUp(letters: Glyph[], page: Glyph[]): Glyph[] {
  const gaps = letters.slice(1).map((_, at) => gapAfter(letters, at));
  const tracking = gaps.toSorted((a, b) => a - b)[Math.floor(gaps.length / 3)] ?? 0;
  const withinWord = (gap: number): boolean => Math.abs(gap - tracking) < WORD_GAP;
  if (tracking > MAX_TRACKING || gaps.filter(withinWord).length < 0.6 * gaps.length) return [];
  const words = letters.map(({ text }, at) => (withinWord(gaps[at] ?? tracking) ? text : `${text} `)).join("");
  // Where the file draws no spaces, single letters in a formula look the same, so it takes more of them.
  if (!readsAsWords(words, page.some(isDrawnSpace) ? 4 : 6)) return [];
  const added: Glyph[] = [];
  let from = page.indexOf(letters[0] as Glyph);
  for (const [at, gap] of gaps.entries()) {
    const letter = letters[at] as Glyph;
    const next = letters[at + 1] as Glyph;
    const to = page.indexOf(next, from);
    const spaces = page.slice(from + 1, to).filter(isSpace);
    const endsWord = spaces.some(isDrawnSpace) || gap >= tracking + WORD_GAP;
    if (endsWord && spaces.length === 0) letter.text += " ";
    if (!endsWord) added.push(...spaces);
    letter.right = next.left - (endsWord ? 0.3 * next.size : 0);
    from = to;
  }
  return added;
}

/** Whether characters are words, and not a row of marks in a table, a formula or a stretch of the alphabet. */
function readsAsWords(text: string, minLetters: number): boolean {
  const letters = text.toLowerCase().match(/\p{Ll}/gu) ?? [];
  if (letters.length < Math.max(minLetters, 0.6 * text.length) || /[=+<>|∈∗−]|\p{Ll}\p{Lu}/u.test(text)) return false;
  const ascending = letters.filter((letter, at) => letter.charCodeAt(0) - (letters[at - 1]?.charCodeAt(0) ?? 0) === 1);
  return new Set(letters).size > 2 && ascending.length < letters.length / 2 && /[aeiouy\P{ASCII}]/iu.test(text);
}

/** In ems, and without end after the last. */
function gapAfter(glyphs: Glyph[], at: number): number {
  const glyph = glyphs[at] as Glyph;
  return ((glyphs[at + 1]?.left ?? Number.POSITIVE_INFINITY) - glyph.right) / glyph.size;
}
