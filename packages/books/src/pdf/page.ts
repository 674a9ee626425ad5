import { inReadingOrder } from "./columns.ts";
import { closeLetterSpacing, joinDropCaps } from "./display-type.ts";
import { spansOf } from "./glyphs.ts";
import { linesOf } from "./lines.ts";
import { inLogicalOrder } from "./right-to-left.ts";
import { runsOf } from "./runs.ts";
import { markSuperscripts } from "./superscripts.ts";
import type { Glyph, Line } from "./types.ts";

/** The lines of a page as a person reads them, from its characters as the file draws them. It alters those characters. */
export function readPage(drawn: Glyph[]): Line[] {
  const glyphs = inLogicalOrder(drawn);
  const spans = spansOf(glyphs);
  const addedSpaces = closeLetterSpacing(spans, glyphs);
  const dropCaps = new Set(joinDropCaps(spans));
  markSuperscripts(spans.filter(({ first }) => !dropCaps.has(first)));
  const gone = new Set([...addedSpaces, ...dropCaps]);
  const kept = gone.size > 0 ? glyphs.filter((glyph) => !gone.has(glyph)) : glyphs;
  return linesOf(inReadingOrder(runsOf(kept)));
}
