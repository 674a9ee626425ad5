import { oneLine } from "@librarian/base/text";
import { snippet } from "@librarian/search";

/** A query counts as a quotation from MIN_WORDS words. Only its first MAX_WORDS are compared. */
const MIN_WORDS = 4;
const MAX_WORDS = 100;
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}`;
const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const WORD = new RegExp(`[${LETTER}&&[${UNSPACED}]]|[${LETTER}--[${UNSPACED}]]+`, "gv");

/** Matches a query's words in their order, whatever their case and whatever punctuation or line ends lie between. */
export function quotationPattern(query: string): RegExp | undefined {
  const words = query.normalize("NFKC").match(WORD) ?? [];
  if (words.length < MIN_WORDS) return undefined;
  return new RegExp(words.slice(0, MAX_WORDS).join(String.raw`[\s\p{P}\p{S}]*`), "iu");
}

/** A match with the whole lines around it, about `size` characters in all. */
export function textAround(page: string, match: RegExpExecArray, size: number): string {
  const margin = Math.max(size - match[0].length, 0) / 3;
  const end = page.indexOf("\n", match.index + match[0].length + margin);
  return page.slice(page.lastIndexOf("\n", match.index - margin) + 1, end < 0 ? undefined : end);
}

/** Where in a page the best-matching line of a passage is. A passage may run from one section into the next. */
export function placeOfMatch(page: string, passage: string, query: string): number {
  const best = snippet(passage, query, 120).replace(/^…|…$/g, "");
  const at = oneLine(passage).indexOf(best) + best.length / 2;
  return Math.max(page.indexOf(passage), 0) + Math.round((at * passage.length) / oneLine(passage).length);
}
