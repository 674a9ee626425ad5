import { stem } from "porter2";
import { RELATED_WORDS } from "./related-words.ts";
import { withoutNoteLinks, words } from "./words.ts";

/** Longer words, such as encoded data, are told apart by this many characters. */
export const TERM_CHARS = 80;
/** Joins the two words of a pair. `fold` removes it from ordinary text, so no word holds it. */
export const PAIR_MARK = "·";

const JOINING_MARK = /[._/:@-](?=([a-z0-9]+))/g;
/** A shorter term has too many look-alikes to be matched by how it starts. */
const MIN_SHARED_CHARS = 5;
/** How many characters another form of a term may drop from its end, and how much longer it may be. */
const DROPPED_CHARS = 2;
const ADDED_CHARS = 4;

/** The form under which a word is indexed: its English stem, or a number without leading zeros. */
export function termOf(word: string): string {
  if (word.length > TERM_CHARS) return word.slice(0, TERM_CHARS).toWellFormed();
  return /^[a-z]+$/.test(word) ? stem(word) : word.replace(/^0+(?=\d+$)/, "");
}

/** The terms of a text, in order. Two texts match where they share one. */
export function terms(text: string): string[] {
  return words(text).map(termOf);
}

/**
 * One more word for each two that punctuation joins: `10.0.1` gives `10·0` and `0·1`. These keep the order of the parts
 * of an address, a version, a path or an error code, so that the exact one outranks another with the same parts.
 */
export function joinedPairs(text: string): string[] {
  const lower = withoutNoteLinks(text).toLowerCase();
  const pairs: string[] = [];
  for (const { index, 1: second } of lower.matchAll(JOINING_MARK)) {
    let start = index;
    while (/[a-z0-9]/.test(lower.charAt(start - 1))) start--;
    if (start < index) pairs.push(lower.slice(start, index) + PAIR_MARK + second);
  }
  return pairs;
}

/**
 * What other forms of a term look like, in any language: they start with `prefix` and have at most `maxChars`
 * characters. So `Datenbanken` finds `Datenbank`. Undefined for a term that matches only itself.
 */
export function otherForms(term: string): { prefix: string; maxChars: number } | undefined {
  if (term.length < MIN_SHARED_CHARS || !/^[\p{L}\p{M}]+$/u.test(term)) return undefined;
  const prefix = term.slice(0, Math.max(MIN_SHARED_CHARS, term.length - DROPPED_CHARS));
  return prefix.isWellFormed() ? { prefix, maxChars: term.length + ADDED_CHARS } : undefined;
}

/** Made at first use: stemming the words takes milliseconds, and only a search needs them. */
let groups: string[][] | undefined;

/** The terms that stand for a term although `otherForms` does not find them: `bought` for `buy`, `remove` for `delete`. */
export function relatedTerms(term: string): string[] {
  groups ??= RELATED_WORDS.map((related) => related.map(termOf));
  const related = new Set(groups.filter((group) => group.includes(term)).flat());
  return [...related].filter((other) => other !== term && !isFormOf(other, term));
}

export function isFormOf(other: string, term: string): boolean {
  const forms = otherForms(term);
  return !!forms && other.startsWith(forms.prefix) && other.length <= forms.maxChars && !other.includes(PAIR_MARK);
}

/** How much another form of a term or a related one counts, where the term itself counts 1. */
export const OTHER_FORM_WEIGHT = 0.3;
