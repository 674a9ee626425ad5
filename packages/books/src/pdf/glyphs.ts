import type { Box, Glyph } from "./types.ts";

export function heightOf(box: Box): number {
  return Math.max(box.bottom - box.top, 1);
}

/** Whether two boxes stand side by side, as a word and its superscript do. */
export function level(a: Box, b: Box): boolean {
  return Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5 * Math.min(heightOf(a), heightOf(b));
}

export function isSpace({ text }: Glyph): boolean {
  if (text > " " && text < "\u00a0") return false;
  // Old TeX fonts keep ligatures at the codes of the vertical tab and the form feed, so those are not spaces.
  return /^[\t\n\p{Zs}\u2028\u2029]$/u.test(text);
}

/** Whether the file draws this space. One that PDFium adds, where it sees a gap, has no width. */
export function isDrawnSpace(glyph: Glyph): boolean {
  return isSpace(glyph) && glyph.right > glyph.left;
}

/** Characters that follow one another in one size on one baseline. Spaces are left out. */
export interface Span {
  glyphs: Glyph[];
  first: Glyph;
  last: Glyph;
}

export function spansOf(glyphs: Glyph[]): Span[] {
  const spans: Span[] = [];
  let span: Span | undefined;
  for (const glyph of glyphs) {
    if (isSpace(glyph)) continue;
    if (span && Math.abs(glyph.size - span.last.size) < 0.1 && Math.abs(glyph.baseline - span.last.baseline) < 0.1) {
      span.glyphs.push(glyph);
      span.last = glyph;
    } else {
      span = { glyphs: [glyph], first: glyph, last: glyph };
      spans.push(span);
    }
  }
  return spans;
}

export function lettersOf(glyphs: Glyph[]): string {
  return glyphs.map(({ text }) => text).join("");
}
