import { eolOf, withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";

/** Characters that people and models type for one another. */
const LOOK_ALIKES = ["'‘’‚‛ʼ′", '"“”„‟″', "-‐‑‒–—−"];
/** Longer text must match exactly, since its pattern would be too large to run. */
const MAX_LOOK_ALIKE_CHARS = 10_000;
/** Places are counted up to this many, so that a repetitive text is not compared with itself at every offset. */
const MAX_COUNTED = 100;

/** The span of a text that an edit replaces, and what it puts there. */
interface Splice {
  start: number;
  end: number;
  content: string;
}

/**
 * Replaces text that occurs exactly once. Line ends match whichever kind the file has. Text that is not there as
 * given may match with other spaces, quotes or dashes.
 */
export function replaceText(text: string, old: string, replacement: string): string {
  if (old === "") throw new UserError("The text to replace is empty. Give the exact text as it stands in the file.");
  const exact = exactSplices(text, old, replacement);
  const splices = exact.length > 0 ? exact : lookAlikeSplices(text, old, replacement);
  const [splice] = splices;
  const quoted = JSON.stringify(clip(old, 200));
  if (!splice) throw new UserError(`${quoted} is not in the file. Read it and copy the text exactly.`, "not-found");
  if (splices.length > 1) {
    const times = splices.length < MAX_COUNTED ? splices.length : `${MAX_COUNTED} or more`;
    throw new UserError(`${quoted} occurs ${times} times. Include more of the text around the one you mean.`);
  }
  return text.slice(0, splice.start) + withEol(splice.content, eolOf(text)) + text.slice(splice.end);
}

/** Where a text stands with any line ends, and with its accents composed or not. Overlapping places count too. */
function exactSplices(text: string, old: string, content: string): Splice[] {
  const plain = withEol(text);
  const splices: Splice[] = [];
  for (const form of formsOf(withEol(old))) {
    for (let at = plain.indexOf(form); at >= 0 && splices.length < MAX_COUNTED; at = plain.indexOf(form, at + 1)) {
      splices.push({ start: offsetWithCrlf(text, at), end: offsetWithCrlf(text, at + form.length), content });
    }
  }
  return splices;
}

/** Turns an offset that counts each CRLF as one character into an offset in `text`. */
function offsetWithCrlf(text: string, plainOffset: number): number {
  let offset = plainOffset;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) offset++;
  return offset;
}

function formsOf(text: string): Set<string> {
  return new Set([text, text.normalize("NFC"), text.normalize("NFD")]);
}

/** The opening and the ending that `old` and `replacement` share are left out of the splice, and so keep their bytes. */
function lookAlikeSplices(text: string, old: string, replacement: string): Splice[] {
  if (old.length > MAX_LOOK_ALIKE_CHARS) return [];
  const before = piecesOf(old);
  const after = piecesOf(replacement);
  const opening = sharedLength(before, after);
  const ending = sharedLength(before.slice(opening).reverse(), after.slice(opening).reverse());
  const patterns = before.map((piece, i) => lookAlikePattern(piece, i > 0 && i < before.length - 1));
  const part = (from: number, to?: number): string => patterns.slice(from, to).join("");
  const changedEnd = before.length - ending;
  const pattern = new RegExp(`(?=(${part(0, opening)})(${part(opening, changedEnd)})${part(changedEnd)})`, "g");
  const content = after.slice(opening, after.length - ending).join("");
  return [...text.matchAll(pattern)].map(({ index, 1: kept = "", 2: changed = "" }) => {
    const start = index + kept.length;
    return { start, end: start + changed.length, content };
  });
}

/** White space between words matches any white space, because a hit shows its passage on one line. */
function lookAlikePattern(piece: string, isInner: boolean): string {
  if (isInner && !piece.trim()) return "\\s+";
  if (piece === " ") return "[^\\S\\r\\n]";
  const group = LOOK_ALIKES.find((characters) => characters.includes(piece));
  if (group) return `[${group}]`;
  const forms = [...formsOf(withEol(piece))].map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return `(?:${forms.join("|").replaceAll("\n", "(?:\\r\\n|\\r|(?<!\\r)\\n)")})`;
}

/** A text as its letters and its runs of white space. */
function piecesOf(text: string): string[] {
  return text.match(/\s+|\S\p{M}*/gu) ?? [];
}

function sharedLength(a: string[], b: string[]): number {
  const firstDifference = a.findIndex((piece, i) => piece !== b[i]);
  return firstDifference < 0 ? a.length : firstDifference;
}
