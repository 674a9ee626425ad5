import type { Tables } from "./tables.ts";
import { termOf } from "./words/terms.ts";
import { words } from "./words/words.ts";

/** The longest ending that stemming takes off, and the shortest stem that a longer word is traced back to. */
const ENDING_CHARS = 6;
const STEM_CHARS = 4;

/** Completes a half-typed word of two or more characters. Each result is a word that finds an indexed term. */
export function completions(tables: Tables, typed: string, limit: number): string[] {
  const [prefix = ""] = words(typed);
  if (prefix.length < 2) return [];
  let found = tables.termsFrom(prefix);
  // The typed text may be longer than the stem ("deployme" for "deploy"), so shorter prefixes are tried as whole terms.
  const shortest = Math.max(STEM_CHARS, prefix.length - ENDING_CHARS);
  for (let end = prefix.length - 1; found.length === 0 && end >= shortest; end--) {
    const stem = prefix.slice(0, end);
    if (tables.postings(stem).length > 0) found = [stem];
  }
  return found.slice(0, limit).map(wordFor);
}

/** A word whose stem is the term. That is not always the term itself: "agre" is stemmed again, to "agr". */
function wordFor(term: string): string {
  const candidates = ["", "e", "ed", "ing", "al"].map((ending) => term + ending);
  return candidates.find((word) => termOf(word) === term) ?? term;
}
