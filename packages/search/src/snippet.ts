import { clip, oneLine } from "@librarian/base/text";
import { queryTerms } from "./words/query-terms.ts";
import { terms } from "./words/terms.ts";
import { withoutNoteLinks } from "./words/words.ts";

/** A word, or a few characters of a script that may have no spaces. */
const PIECE = /[\w+#'’\p{sc=Latin}\p{M}]+|[^\s\p{sc=Latin}\p{P}]{1,16}/gu;

/** The part of a passage that best shows why it matched: one line of at most `size` characters. */
export function snippet(text: string, query: string, size: number): string {
  if (oneLine(text).length <= size) return oneLine(text);
  // The text is too long, so first drop the destinations of its links to other notes.
  const line = oneLine(withoutNoteLinks(text));
  if (line.length <= size) return line;
  const found = matches(line, new Set(queryTerms(query).keys()));
  const lead = Math.floor(size / 5);
  let best = { at: 0, count: 0 };
  for (const [index, { at }] of found.entries()) {
    const shown = found.slice(index, index + size).filter((match) => match.end <= at + size - lead - 2);
    const count = new Set(shown.map((match) => match.word)).size;
    if (count > best.count) best = { at, count };
  }
  if (best.at <= lead) return clip(line, size);
  const earliest = Math.min(best.at - lead, line.length - size + 1);
  const start = startBefore(line, best.at, earliest);
  return clip(`…${line.slice(start)}`, size);
}

function matches(line: string, wanted: Set<string>): { word: string; at: number; end: number }[] {
  // Stemming every word would cost more than the search did, so only those that could match are looked at.
  const prefixOf = (term: string): string => term.slice(0, Math.min(3, Math.max(1, term.length - 2)));
  const prefixes = [...wanted].map((term) => RegExp.escape(prefixOf(term)));
  const mayMatch = new RegExp([...new Set(prefixes), "[^\\0-\\x7f]", "[+#]"].join("|"), "i");
  const found = [];
  let at = 0;
  for (const piece of line.match(PIECE) ?? []) {
    at = line.indexOf(piece, at) + piece.length;
    if (!mayMatch.test(piece)) continue;
    for (const word of terms(piece)) {
      if (wanted.has(word)) found.push({ word, at: at - piece.length, end: at });
    }
  }
  return found;
}

/** The first start of a sentence, or else of a word, between `earliest` and `match`. */
function startBefore(line: string, match: number, earliest: number): number {
  const before = line.slice(earliest, match);
  const gap = /[.!?] |。/.exec(before) ?? / /.exec(before);
  return gap ? earliest + gap.index + gap[0].length : match;
}
