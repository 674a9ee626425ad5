import { heightOf, isSpace, level } from "./glyphs.ts";
import type { Glyph, Run } from "./types.ts";

/** A gap of this many line heights ends a run. The widest word spaces and the narrowest gutters are both near it. */
export const WIDE_GAP = 0.8;

/**
 * What stands between two characters. PDFium adds a break after a superscript and a space after many Indic vowel signs:
 * those are guesses, and only a gap shows that a space belongs there.
 */
type Space = "none" | "drawn" | "guessed";

/** Groups a page's characters into runs, turned so that text reads to the right and lines follow downwards. */
export function runsOf(glyphs: Glyph[]): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  let space: Space = "none";
  const vertical = isVertical(glyphs);
  for (const glyph of vertical ? glyphs.map(turned) : glyphs) {
    if (isSpace(glyph)) {
      if (space !== "guessed") space = isGuess(glyph, run) ? "guessed" : "drawn";
      continue;
    }
    if (run && continues(run, glyph, space)) extend(run, glyph, space);
    else {
      const { text, left, right, top, bottom } = glyph;
      run = { text, left, right, top, bottom, pitch: right - left };
      runs.push(run);
    }
    space = "none";
  }
  return vertical ? rightToLeft(runs) : runs;
}

/** PDFium sorts vertical lines that start at one height from left to right, which is backwards. */
function rightToLeft(runs: Run[]): Run[] {
  const groups: Run[][] = [];
  for (const [index, run] of runs.entries()) {
    const last = runs[index - 1];
    const backwards = last && run.top < last.top && Math.abs(run.left - last.left) < heightOf(run) / 2;
    if (!backwards) groups.push([]);
    groups.at(-1)?.unshift(run);
  }
  return groups.flat();
}

function isGuess(space: Glyph, run: Run | undefined): boolean {
  return space.text === "\n" || (space.left === space.right && /\p{Mc}/u.test(run?.text.at(-1) ?? ""));
}

function continues(run: Run, glyph: Glyph, space: Space): boolean {
  const height = heightOf(glyph);
  const gap = glyph.left - run.right;
  // An accent or a part of a formula may be drawn backwards, so the gap is measured on both sides.
  const near = Math.max(gap, run.left - glyph.right) < WIDE_GAP * height;
  if (level(run, glyph)) return near && (space !== "guessed" || gap > -height);
  // A label that is set sideways, as on the axis of a chart, goes on above or below its last character.
  const stacked =
    glyph.left < run.right && glyph.right > run.left && run.right - run.left < 2 * (glyph.right - glyph.left);
  return space !== "guessed" && run.text.at(-1) !== "-" && stacked;
}

function extend(run: Run, glyph: Glyph, space: Space): void {
  const width = glyph.right - glyph.left;
  if (run.pitch && Math.abs(width - run.pitch) > 0.08 * run.pitch) run.pitch = undefined;
  const gap = glyph.left - run.right;
  const spaced = space === "guessed" ? gap > 0.12 * heightOf(glyph) : space === "drawn";
  if (spaced && !run.text.endsWith(" ")) run.text += run.pitch && gap > 1.8 * run.pitch ? "  " : " ";
  run.text += glyph.text;
  run.left = Math.min(run.left, glyph.left);
  run.right = Math.max(run.right, glyph.right);
  // The tallest character gives the line's height. Adding up all would let one formula swallow the next line.
  if (heightOf(glyph) > 1.2 * heightOf(run) && run.text.length < 4) [run.top, run.bottom] = [glyph.top, glyph.bottom];
}

/** Turns a character of vertical Chinese or Japanese, so that its line reads to the right. */
function turned(glyph: Glyph): Glyph {
  return { ...glyph, left: glyph.top, right: glyph.bottom, top: -glyph.right, bottom: -glyph.left };
}

/** Whether most characters stand below the one before. */
function isVertical(glyphs: Glyph[]): boolean {
  let lead = 0;
  let last: Glyph | undefined;
  for (const glyph of glyphs) {
    const current = isSpace(glyph) ? undefined : glyph;
    if (last && current) lead += current.top - last.top > Math.abs(current.left - last.left) ? 1 : -1;
    last = current;
  }
  return lead > 0;
}
