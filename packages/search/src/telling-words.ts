import type { SlotTable } from "./slot-table.ts";
import type { Tables } from "./tables.ts";
import { queryTerms } from "./words/query-terms.ts";
import { termOf } from "./words/terms.ts";
import { words } from "./words/words.ts";

/** Only this many of a text's words are looked up: the longest, which tend to be the rarest. */
const MAX_WORDS = 32;
/** Common words are kept only to make up this many. */
const MIN_WORDS = 8;
/** A word that this many passages hold is common. Counting stops there, so it costs the same in any index. */
const COMMON_PASSAGES = 200;

/**
 * A long text's rare words, since common ones are slow to search by and tell little. A text stays whole when it is
 * short, or when the index is too small for its words to be common.
 */
export function tellingWords(tables: Tables, { passages }: SlotTable, text: string): string {
  const terms = queryTerms(text);
  if (terms.size <= MAX_WORDS || passages < COMMON_PASSAGES) return text;
  const wordOfTerm = new Map(words(text).map((word) => [termOf(word), word]));
  const longestFirst = [...terms.keys()]
    .map((term) => wordOfTerm.get(term) ?? term)
    .sort((a, b) => b.length - a.length);
  const { rare = [], common = [] } = Object.groupBy(longestFirst.slice(0, MAX_WORDS), (word) =>
    tables.countHoldingOnce(termOf(word), COMMON_PASSAGES) < COMMON_PASSAGES ? "rare" : "common",
  );
  return [...rare, ...common].slice(0, Math.max(rare.length, MIN_WORDS)).join(" ");
}
