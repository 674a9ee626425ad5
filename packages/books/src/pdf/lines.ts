import { heightOf, level } from "./glyphs.ts";
import { plainLetters } from "./spelling.ts";
import type { Line, Run } from "./types.ts";

const MAX_INDENT = 60;
/** Scripts that put no space between words, and their punctuation. */
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\u3000-\u303f\uff01-\uff60]`;
const ENDS_UNSPACED = new RegExp(`(?![。！？])${UNSPACED}$`, "u");
const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, "u");
const LETTER_SPACED = new RegExp(`^${UNSPACED}(?: ${UNSPACED}){2,}$`, "u");

/** Joins runs that stand side by side into lines, and marks where paragraphs open. */
export function linesOf(runs: Run[]): Line[] {
  const lines: Line[] = [];
  for (const run of runs) {
    const last = lines.at(-1);
    if (last && level(last, run) && run.left >= last.right - 1) {
      const gap = run.left - last.right;
      if (!samePitch(last, run)) last.pitch = undefined;
      const spaces = last.pitch && last.text.length > 3 ? Math.round(gap / last.pitch) : 1;
      last.text += " ".repeat(Math.min(Math.max(spaces, 1), MAX_INDENT)) + run.text;
      last.right = run.right;
    } else lines.push({ ...run, opensParagraph: false });
  }
  const steps = lines.map((line, index) => line.bottom - (lines[index - 1]?.bottom ?? line.bottom));
  const forward = steps.filter((step) => step > 0).sort((a, b) => a - b);
  const usualStep = forward[Math.floor(forward.length / 3)] ?? 0;
  for (const [index, line] of lines.entries()) {
    const step = steps[index] ?? 0;
    line.opensParagraph = step < -heightOf(line) || step > 1.2 * usualStep;
    line.text = plainLetters(line.text);
    if (LETTER_SPACED.test(line.text)) line.text = line.text.replaceAll(" ", "");
  }
  return lines.filter((line) => line.text.trim() !== "");
}

/**
 * The text of a page. It keeps the page's line breaks and the indentation of its code. Chinese and Japanese lines break
 * inside words, so there a line that fills its column and ends no sentence is joined to the next.
 */
export function textOf(lines: Line[]): string {
  const indents = indentsOf(lines);
  const parts = lines.map((line, index) => {
    const last = lines[index - 1];
    if (last && wraps(last, line, lines)) return line.text;
    const lineBreak = !last ? "" : line.opensParagraph ? "\n\n" : "\n";
    return lineBreak + " ".repeat(indents[index] ?? 0) + line.text;
  });
  return parts.join("");
}

function wraps(line: Line, next: Line, lines: Line[]): boolean {
  if (!ENDS_UNSPACED.test(line.text) || !STARTS_UNSPACED.test(next.text)) return false;
  const height = heightOf(line);
  if (next.top - line.bottom > 1.5 * height || Math.abs(heightOf(next) - height) > 0.25 * height) return false;
  const nearby = (other: Line): boolean => other.left < line.right && Math.abs(other.top - line.top) < 2.5 * height;
  return !lines.some((other) => nearby(other) && other.right > line.right + 2 * height);
}

/** For each line in a fixed-width font, how many characters it stands to the right of the leftmost of its block. */
function indentsOf(lines: Line[]): number[] {
  const blocks: Line[][] = [];
  for (const [index, line] of lines.entries()) {
    const last = lines[index - 1];
    if (!last || !samePitch(last, line) || line.top < last.top) blocks.push([]);
    blocks.at(-1)?.push(line);
  }
  return blocks.flatMap((block) => {
    const margin = block.reduce((least, line) => Math.min(least, line.left), Number.POSITIVE_INFINITY);
    // Digits and ideographs have one width in any font: only letters show that this is code.
    const code = block.some((line) => /[a-z]{3}/i.test(line.text));
    return block.map((line) =>
      code && line.pitch ? Math.min(Math.round((line.left - margin) / line.pitch), MAX_INDENT) : 0,
    );
  });
}

function samePitch(a: Run, b: Run): boolean {
  return a.pitch !== undefined && b.pitch !== undefined && Math.abs(a.pitch - b.pitch) < 0.08 * a.pitch;
}
