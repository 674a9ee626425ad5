import type { WrappedPdfiumModule } from "@embedpdf/pdfium";
import { level } from "./glyphs.ts";
import type { Box, Glyph } from "./types.ts";

const SOFT_HYPHEN = 0xad;
/** The direction of a page's text is that of most of this many characters. */
const SAMPLES = 15;

/** PDFium's memory. The views are replaced when it grows, so keep none. */
export interface Heap {
  HEAPU8: Uint8Array;
  HEAPU32: Uint32Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
}

/**
 * The characters within a loaded page's crop box, placed as they stand once the page is turned so that its text is
 * upright. `scratch` is the address of memory that PDFium may write its answers to.
 */
export function shownGlyphs(library: WrappedPdfiumModule, page: number, scratch: number): Glyph[] {
  const heap = library.pdfium as unknown as Heap;
  let text = library.FPDFText_LoadPage(page);
  const turns = turnsToUpright(library, text);
  // PDFium sorts text by where it is displayed, which reverses the lines of a page that is displayed sideways.
  if (turns !== library.FPDFPage_GetRotation(page)) {
    library.FPDFText_ClosePage(text);
    library.FPDFPage_SetRotation(page, turns);
    text = library.FPDFText_LoadPage(page);
  }
  const float = (index: number): number => heap.HEAPF32[scratch / 4 + index] ?? 0;
  const writtenBox = (): Box => turned({ left: float(0), top: -float(1), right: float(2), bottom: -float(3) }, turns);
  const baselineOf = (index: number): number => {
    library.FPDFText_GetCharOrigin(text, index, scratch, scratch + 8);
    const [x = 0, y = 0] = heap.HEAPF64.subarray(scratch / 8, scratch / 8 + 2);
    return turned({ left: x, right: x, top: -y, bottom: -y }, turns).top;
  };
  const sizeOf = (index: number): number => {
    library.FPDFText_GetMatrix(text, index, scratch);
    return Math.abs(library.FPDFText_GetFontSize(text, index)) * Math.hypot(float(2), float(3));
  };
  library.FPDF_GetPageBoundingBox(page, scratch);
  const shown = writtenBox();

  const glyphs: Glyph[] = [];
  let measured: Glyph | undefined;
  const count = library.FPDFText_CountChars(text);
  for (let index = 0; index < count; index++) {
    const code = library.FPDFText_GetUnicode(text, index);
    if (code === 0 || code > 0x10ffff || !library.FPDFText_GetLooseCharBox(text, index, scratch)) continue;
    const { left, right, top, bottom } = writtenBox();
    const glyph = { text: String.fromCodePoint(code), left, right, top, bottom, baseline: bottom, size: 0 };
    // PDFium marks a hyphen at the end of a line with a control code, and adds line breaks of its own.
    if (code === 2 && library.FPDFText_IsHyphen(text, index)) glyph.text = "-";
    else if (code < 32 && library.FPDFText_IsGenerated(text, index)) glyph.text = "\n";
    if (code === SOFT_HYPHEN && left === right) continue;
    if (!holdsMiddle(shown, glyph) && !carriesOn(glyph, measured)) continue;
    if (glyph.text !== " " && glyph.text !== "\n") {
      // Asking takes time, and a character as high as the one before is of the same size on the same line.
      const like = measured?.top === top && measured.bottom === bottom ? measured : undefined;
      glyph.baseline = like?.baseline ?? baselineOf(index);
      glyph.size = like?.size ?? sizeOf(index);
      measured = glyph;
    }
    glyphs.push(glyph);
  }
  library.FPDFText_ClosePage(text);
  return glyphs;
}

/** How many quarter turns clockwise make most of a page's text upright. */
function turnsToUpright(library: WrappedPdfiumModule, text: number): number {
  const votes = [0, 0, 0, 0];
  const count = library.FPDFText_CountChars(text);
  for (let index = 0; index < count; index += Math.ceil(count / SAMPLES)) {
    let drawn = index;
    while (drawn < count - 1 && library.FPDFText_IsGenerated(text, drawn)) drawn++;
    const turns = (4 - Math.round(library.FPDFText_GetCharAngle(text, drawn) / (Math.PI / 2))) % 4;
    votes[turns] = (votes[turns] ?? 0) + 1;
  }
  return votes.indexOf(Math.max(...votes));
}

function turned(box: Box, turns: number): Box {
  if (turns === 0) return box;
  return turned({ left: -box.bottom, right: -box.top, top: box.left, bottom: box.right }, turns - 1);
}

/** A line that runs over the page's edge is read to its end, because half a path or address would be a wrong one. */
function carriesOn(glyph: Glyph, last: Glyph | undefined): boolean {
  return last !== undefined && level(last, glyph) && Math.abs(glyph.left - last.right) < 0.75 * last.size;
}

function holdsMiddle(outer: Box, { left, right, top, bottom }: Box): boolean {
  const x = (left + right) / 2;
  const y = (top + bottom) / 2;
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}
