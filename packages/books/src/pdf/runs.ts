import type { Glyph, Run } from "./types.ts";

/** A gap of this many line heights ends a run. The widest word spaces and the narrowest gutters are both near it. */
const WIDE_GAP = 0.8;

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
  const direction = directionOf(glyphs);
  for (const glyph of direction === "right" ? glyphs : glyphs.map(TURNS[direction])) {
    if (isSpace(glyph)) {
      if (space !== "guessed") space = isGuess(glyph, run) ? "guessed" : "drawn";
      continue;
    }
    if (run && continues(run, glyph, space)) extend(run, glyph, space);
    else {
      run = { ...glyph, pitch: glyph.right - glyph.left };
      runs.push(run);
    }
    space = "none";
  }
  return direction === "down" ? rightToLeft(runs) : runs;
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

export function heightOf(box: Glyph): number {
  return Math.max(box.bottom - box.top, 1);
}

/** Whether two boxes stand side by side, as a word and its superscript do. */
export function level(a: Glyph, b: Glyph): boolean {
  return Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5 * Math.min(heightOf(a), heightOf(b));
}

function isSpace(glyph: Glyph): boolean {
  // Old TeX fonts keep ligatures at the codes of the vertical tab and the form feed, so those are not spaces.
  return /^[\t\n\p{Zs}\u2028\u2029]$/u.test(glyph.text);
}

function isGuess(space: Glyph, run: Run | undefined): boolean {
  return space.text === "\n" || (space.left === space.right && /\p{Mc}/u.test(run?.text.at(-1) ?? ""));
}

function continues(run: Run, glyph: Glyph, space: Space): boolean {
  const height = heightOf(glyph);
  const gap = glyph.left - run.right;
  // A Hebrew or Arabic word in a Latin line runs backwards, so the gap is measured on both sides.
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
  if (spaced) run.text += run.pitch && gap > 1.8 * run.pitch ? "  " : " ";
  run.text += glyph.text;
  run.left = Math.min(run.left, glyph.left);
  run.right = Math.max(run.right, glyph.right);
  // The tallest character gives the line's height. Adding up all would let one formula swallow the next line.
  if (heightOf(glyph) > 1.2 * heightOf(run) && run.text.length < 4) [run.top, run.bottom] = [glyph.top, glyph.bottom];
}

type Turn = (glyph: Glyph) => Glyph;

const TURNS = {
  right: (g) => g,
  // Arabic and Hebrew.
  left: (g) => ({ ...g, left: -g.right, right: -g.left }),
  // Vertical Chinese and Japanese, and a page turned clockwise.
  down: (g) => ({ text: g.text, left: g.top, right: g.bottom, top: -g.right, bottom: -g.left }),
  up: (g) => ({ text: g.text, left: -g.bottom, right: -g.top, top: g.left, bottom: g.right }),
} satisfies Record<string, Turn>;

/** The direction in which most characters follow the one before. */
function directionOf(glyphs: Glyph[]): keyof typeof TURNS {
  const votes = { right: 0, left: 0, down: 0, up: 0 };
  let last: Glyph | undefined;
  for (const glyph of glyphs) {
    if (last && !isSpace(glyph) && !isSpace(last)) {
      const across = glyph.left - last.left;
      const along = glyph.top - last.top;
      if (Math.abs(across) >= Math.abs(along)) votes[across >= 0 ? "right" : "left"]++;
      else votes[along > 0 ? "down" : "up"]++;
    }
    last = glyph;
  }
  const directions = Object.keys(votes) as (keyof typeof votes)[];
  return directions.reduce((best, next) => (votes[next] > votes[best] ? next : best));
}
