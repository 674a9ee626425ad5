import bidiFactory from "bidi-js";
import { heightOf, isDrawnSpace, isSpace } from "./glyphs.ts";
import { WIDE_GAP } from "./runs.ts";
import type { Glyph } from "./types.ts";

const bidi = bidiFactory();
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const ALEF = /[اأإآ]/;
const BRACKETS = ["()", "[]", "{}"];
/** In points. A line that starts further from the page's left edge, and not below another, is set flush right. */
const MAX_MARGIN = 110;

interface Layout {
  /** Whether most of the page's letters are Hebrew or Arabic. */
  rightToLeft: boolean;
  /** Where the lines without such letters start. */
  margins: number[];
}

/**
 * Lays a page with Hebrew or Arabic out again from left to right, in the order in which its characters are typed.
 * PDFium's own order for such text is right only within a word, so this goes by where each character stands.
 */
export function inLogicalOrder(glyphs: Glyph[]): Glyph[] {
  if (!glyphs.some(isRightToLeft)) return glyphs;
  const rows = rowsOf(glyphs);
  const margins = rows.filter((row) => !row.some(isRightToLeft)).map((row) => row[0]?.left ?? 0);
  const page = { rightToLeft: mostlyRightToLeft(glyphs), margins };
  return rows.flatMap((row) => {
    if (!page.rightToLeft && !row.some(isRightToLeft)) return row;
    const stretches = stretchesOf(asSeen(row));
    if (page.rightToLeft) stretches.reverse();
    return stretches.flatMap((stretch) => {
      // A right-to-left page is mirrored, so that its first column is the left one.
      const left = page.rightToLeft ? -(stretch.at(-1)?.right ?? 0) : (stretch[0]?.left ?? 0);
      return layOut(asTyped(stretch, readsRightToLeft(stretch, page)), left);
    });
  });
}

function isRightToLeft({ text }: Glyph): boolean {
  return text >= "\u0590" && RIGHT_TO_LEFT.test(text);
}

function isLetter({ text }: Glyph): boolean {
  return /\p{L}/u.test(text);
}

function mostlyRightToLeft(glyphs: Glyph[]): boolean {
  const letters = glyphs.filter(isLetter);
  return letters.filter(isRightToLeft).length > letters.length / 2;
}

function rowsOf(glyphs: Glyph[]): Glyph[][] {
  const rows: Glyph[][] = [];
  let first: Glyph | undefined;
  for (const glyph of glyphs) {
    const leavesRow = !first || Math.abs(glyph.baseline - first.baseline) > 0.6 * Math.max(glyph.size, first.size);
    if (leavesRow && !isSpace(glyph)) {
      rows.push([]);
      first = glyph;
    }
    rows.at(-1)?.push(glyph);
  }
  return rows;
}

/** A row from left to right. A vowel mark goes just left of its letter, and so does the alef of a lam-alef ligature. */
function asSeen(row: Glyph[]): Glyph[] {
  const drawn = row.filter((glyph) => !isSpace(glyph) || isDrawnSpace(glyph));
  const placed = drawn.map((glyph, at) => {
    const isMark = isRightToLeft(glyph) && /\p{M}/u.test(glyph.text);
    const host = isMark ? letterUnder(glyph, drawn) : lamOf(glyph, [drawn[at + 1], drawn[at - 1]]);
    return { glyph, place: host ? middleOf(host) - 0.001 : middleOf(glyph) };
  });
  return placed.sort((a, b) => a.place - b.place).map(({ glyph }) => glyph);
}

/** PDFium gives the characters of one shape equal parts of its box, in either order, so a letter of that height comes first. */
function letterUnder(mark: Glyph, row: Glyph[]): Glyph | undefined {
  const distance = ({ left, right, top }: Glyph): number =>
    Math.max(left - middleOf(mark), middleOf(mark) - right) + (top === mark.top ? 0 : mark.size);
  return row.filter(isLetter).sort((a, b) => distance(a) - distance(b))[0];
}

/** The lam with which an alef is drawn as one shape: they have one box, or halves of one that is lower than a line. */
function lamOf(alef: Glyph, neighbours: (Glyph | undefined)[]): Glyph | undefined {
  if (!ALEF.test(alef.text)) return undefined;
  const isHalf = (lam: Glyph): boolean =>
    heightOf(lam) < lam.size && lam.top === alef.top && Math.abs(lam.right - lam.left - alef.right + alef.left) < 0.01;
  return neighbours.find((other) => other?.text === "ل" && (other.left === alef.left || isHalf(other)));
}

function middleOf({ left, right }: Glyph): number {
  return (left + right) / 2;
}

/** Cuts a row at its gutters. Where the file draws no spaces, each smaller gap becomes one. */
function stretchesOf(row: Glyph[]): Glyph[][] {
  const wordGap = row.some(isDrawnSpace) ? 0.3 : 0.14;
  const stretches: Glyph[][] = [];
  let right = Number.NEGATIVE_INFINITY;
  for (const glyph of row) {
    const gap = (glyph.left - right) / Math.max(heightOf(glyph), glyph.size);
    if (gap > WIDE_GAP) stretches.push([]);
    else if (gap > wordGap) stretches.at(-1)?.push({ ...glyph, text: " ", left: right, right: glyph.left });
    stretches.at(-1)?.push(glyph);
    right = Math.max(right, glyph.right);
  }
  return stretches;
}

/** A PDF does not say which way a line runs. The letters at its two ends do, and where they differ, its surroundings. */
function readsRightToLeft(stretch: Glyph[], page: Layout): boolean {
  const letters = stretch.filter(isLetter);
  const ends = [...letters.slice(0, 1), ...letters.slice(-1)].filter(isRightToLeft).length;
  if (ends === 0) return page.rightToLeft && mostlyRightToLeft(stretch);
  const left = stretch[0]?.left ?? 0;
  const flushLeft = left < MAX_MARGIN || page.margins.some((margin) => Math.abs(margin - left) < 1);
  return ends === 2 || page.rightToLeft || !flushLeft || mostlyRightToLeft(stretch);
}

/** Unicode's bidirectional algorithm turns typed order into seen order, and, run again, turns it back. */
function asTyped(seen: Glyph[], rightToLeft: boolean): Glyph[] {
  const shapes = seen.map((_, at) => shapeAt(seen, at));
  // The algorithm counts UTF-16 units, and would take a mark to belong to the character on its left.
  const line = shapes
    .map((shape) => (shape.length > 1 ? "a" : shape.replace(/(?=\p{M})[\u0590-\u08ff]/u, "א")))
    .join("");
  const embedding = bidi.getEmbeddingLevels(line, rightToLeft ? "rtl" : "ltr");
  const mirrored = bidi.getMirroredCharactersMap(line, embedding.levels);
  return bidi
    .getReorderedIndices(line, embedding)
    .map((at) => ({ ...(seen[at] as Glyph), text: mirrored.get(at) ?? shapes[at] ?? "" }));
}

/** A character as it looks. Files disagree on which bracket is which in such text, but a bracket faces what it touches. */
function shapeAt(seen: Glyph[], at: number): string {
  const { text } = seen[at] as Glyph;
  const pair = BRACKETS.find((brackets) => brackets.includes(text));
  if (!pair) return text;
  const [freeLeft, freeRight] = [at - 1, at + 1].map((other) => /^[\s.,:;!?،؛؟]?$/.test(seen[other]?.text ?? ""));
  return freeLeft === freeRight ? text : pair.charAt(freeLeft ? 0 : 1);
}

/** Sets characters side by side from `left`, and ends their line. */
function layOut(glyphs: Glyph[], left: number): Glyph[] {
  let right = left;
  const placed = glyphs.map((glyph) => {
    const start = right;
    right += glyph.right - glyph.left;
    return { ...glyph, left: start, right };
  });
  return [...placed, { ...(placed[0] as Glyph), text: "\n", left: right, right }];
}
