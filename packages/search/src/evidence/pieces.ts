import { split } from "../passages.ts";
import { withoutNoteLinks } from "../words/words.ts";

/** Longer prose is cut at sentences. */
const PROSE_CHARS = 360;
/** Longer code, or a longer table, is shown a line at a time. */
const BLOCK_CHARS = 1500;
const FENCE = /^\s*(`{3,}|~{3,})/;
const TABLE_ROW = /^\s*\|/;
const STARTS_ITEM = /^\s*(?:[-*+>]|\d+[.)])\s|^[^\s:]{1,30}: /;
const ENDS_SENTENCE = /[.!?:。][)"'”*_\]]*$/;

/**
 * Cuts a text into the pieces that are shown or left out whole: a few sentences, a list item, a code block or a table.
 * A line that ends in a colon stays with what it introduces.
 */
export function toPieces(text: string): string[] {
  const lines = text.split(/\r\n|\r|\n/);
  const pieces: string[] = [];
  for (let at = 0; at < lines.length; ) {
    const blockEnd = endOfBlock(lines, at);
    const end = blockEnd ?? endOfProse(lines, at);
    const part = lines.slice(at, end);
    at = end;
    const [first, ...rest] = blockEnd === undefined ? sentencesOf(part) : partsOfBlock(part);
    if (first === undefined) continue;
    const previous = pieces.at(-1);
    const isIntroduced = previous?.endsWith(":") && previous.length <= PROSE_CHARS;
    pieces.push(isIntroduced ? `${pieces.pop()}\n${first}` : first);
    for (const piece of rest) pieces.push(piece);
  }
  return pieces;
}

function sentencesOf(lines: string[]): string[] {
  const prose = withoutNoteLinks(lines.join(" ")).replace(/\s{2,}|[^\S ]/g, " ");
  return split(prose, PROSE_CHARS).map((part) => part.text.trim());
}

function partsOfBlock(lines: string[]): string[] {
  const block = lines.join("\n").trimEnd();
  if (block.length <= BLOCK_CHARS) return [block];
  return lines.flatMap((line) => split(line, PROSE_CHARS).map((part) => part.text));
}

/** The line after the code block or table that starts at `start`, or undefined if none starts there. */
function endOfBlock(lines: string[], start: number): number | undefined {
  const first = lines[start] as string;
  const fence = FENCE.exec(first)?.[1];
  let end = start + 1;
  if (fence && !first.trim().slice(fence.length).includes(fence)) {
    while (end < lines.length && !lines[end]?.trimStart().startsWith(fence)) end++;
    return end + 1;
  }
  if (!TABLE_ROW.test(first)) return undefined;
  while (TABLE_ROW.test(lines[end] ?? "")) end++;
  return end;
}

/** The line after the one at `start` and those that go on with its sentence, as in text that is wrapped by hand. */
function endOfProse(lines: string[], start: number): number {
  let end = start + 1;
  for (; end < lines.length; end++) {
    const previous = (lines[end - 1] as string).trim();
    const line = lines[end] as string;
    const isNew = !line.trim() || STARTS_ITEM.test(line) || FENCE.test(line) || TABLE_ROW.test(line);
    if (isNew || !previous || ENDS_SENTENCE.test(previous)) break;
  }
  return end;
}
