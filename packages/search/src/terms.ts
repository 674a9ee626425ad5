import { stem } from "porter2";
import { words } from "./words.ts";

/** Longer words, such as encoded data, are told apart by this many characters. */
export const TERM_CHARS = 80;
/** Only this many distinct terms of a query are searched; later ones are ignored. */
const QUERY_TERMS = 1000;

const FUNCTION_WORDS = new Set(
  `a about am an and any are as at be been being but by can could d did do does for from had has have he her him his how
  i if in into is it its ll m me my of on or our please re she should so some than that the their them then there these
  they this those to us ve was we were what when where which who whom why will with would you your`.split(/\s+/),
);

/** The form under which a word is indexed: its English stem. */
export function termOf(word: string): string {
  if (word.length > TERM_CHARS) return word.slice(0, TERM_CHARS).toWellFormed();
  return /^[a-z]+$/.test(word) ? stem(word) : word;
}

/** The terms of a text, in order. Two texts match where they share one. */
export function terms(text: string): string[] {
  return words(text).map(termOf);
}

/** The terms of a query, and how often each occurs. English function words count only when it has no others. */
export function queryTerms(text: string): Map<string, number> {
  const all = words(text);
  const contentWords = all.filter((word) => !FUNCTION_WORDS.has(word));
  const counts = new Map<string, number>();
  const searched = contentWords.length > 0 ? contentWords : all;
  for (const term of searched.map(termOf)) {
    if (counts.size < QUERY_TERMS || counts.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}
