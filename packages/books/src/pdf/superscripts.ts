import { lettersOf, type Span } from "./glyphs.ts";
import type { Glyph } from "./types.ts";

const MAX_CHARS = 24;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** What reads the same on the line: the ending of `4th`, and signs that are always raised. */
const ORDINAL = /^\d(?:st|nd|rd|th)$/;
const RAISED_SIGNS = /^(?:[*∗†‡§®©™°◦′″'’]+|TM|\p{Cc}+|\[.*\])$/u;

/**
 * Writes into the characters' text what only their place shows: `10⁶` becomes `10^6`, and `2ⁿ⁺¹` becomes `2^(n+1)`.
 * A subscript is marked only where it would read as part of a number, as in `101_2`.
 */
export function markSuperscripts(spans: Span[]): void {
  for (let at = 0; at < spans.length; at++) {
    const { first, last } = spans[at] as Span;
    const before = spans[at - 1]?.last;
    const after = spans[at + 1]?.first;
    if (before && touches(before, first) && !/[•\p{So}]/u.test(before.text) && shiftOf(first, before)) {
      at = markScriptsAfter(before, spans, at) - 1;
    } else if (after && touches(last, after) && shiftOf(last, after) === "raised") {
      markRaised(spans[at]?.glyphs ?? [], undefined, after);
    }
  }
}

/** Marks the superscripts and subscripts of `base`, which start at a span. Returns the index of the span after them. */
function markScriptsAfter(base: Glyph, spans: Span[], start: number): number {
  let end = start;
  for (let shift = shiftOf((spans[end] as Span).first, base); shift; ) {
    const glyphs: Glyph[] = [];
    let next: Glyph | undefined;
    do {
      const span = spans[end++] as Span;
      glyphs.push(...span.glyphs);
      next = spans[end]?.first;
      // A superscript may stand above a subscript, and so start before its end.
      if (next && next.left - span.last.right > 0.4 * base.size) next = undefined;
    } while (next && shiftOf(next, base) === shift);
    (shift === "raised" ? markRaised : markLowered)(glyphs, base, next);
    shift = next && shiftOf(next, base);
  }
  return end;
}

function markRaised(glyphs: Glyph[], base: Glyph | undefined, next: Glyph | undefined): void {
  const text = lettersOf(glyphs);
  if (glyphs.length > MAX_CHARS || RAISED_SIGNS.test(text) || ORDINAL.test(base?.text + text)) return;
  const isOneTerm = /^[-−+]?(?:[\p{L}\p{N}]+|\d+(?:[.,–]\d+)+)$|^\([^()]*\)$|^.$/u.test(text);
  const runsOn = isOneTerm && next && WORD_CHARACTER.test(next.text);
  enclose(glyphs, isOneTerm ? "^" : "^(", isOneTerm ? "" : ")");
  if (runsOn) separate(glyphs, next);
}

function markLowered(glyphs: Glyph[], base: Glyph | undefined, next: Glyph | undefined): void {
  if (!/^\d+$/.test(lettersOf(glyphs))) return;
  if (/\d$/.test(base?.text ?? "")) enclose(glyphs, "_", "");
  if (next && /\d/.test(next.text) && next.size > 1.05 * (glyphs[0]?.size ?? 0)) separate(glyphs, next);
}

function enclose(glyphs: Glyph[], opening: string, closing: string): void {
  const first = glyphs[0] as Glyph;
  const last = glyphs.at(-1) as Glyph;
  first.text = opening + first.text;
  last.text += closing;
}

/** Puts a space before `next`, unless the page has one there. */
function separate(glyphs: Glyph[], next: Glyph): void {
  const last = glyphs.at(-1) as Glyph;
  if (next.left - last.right < 0.15 * next.size) last.text += " ";
}

/** The raised A of the LaTeX logo overlaps the letters on both its sides, and so touches neither. */
function touches(left: Glyph, right: Glyph): boolean {
  const gap = (right.left - left.right) / Math.max(left.size, right.size);
  return gap > (right.size > left.size ? -0.08 : -0.25) && gap < 0.4;
}

/** How a smaller character stands to the line of `base`. Undefined when it is on that line, or on another. */
function shiftOf(glyph: Glyph, base: Glyph): "raised" | "lowered" | undefined {
  if (glyph.size > 0.95 * base.size || glyph.size < 0.4 * base.size) return undefined;
  const rise = (base.baseline - glyph.baseline) / base.size;
  if (rise > 0.18 && rise < 0.7) return "raised";
  return rise < -0.08 && rise > -0.45 ? "lowered" : undefined;
}
