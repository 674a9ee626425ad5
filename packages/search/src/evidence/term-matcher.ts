import { weightedTerms } from "../words/query-terms.ts";
import { isFormOf, joinedPairs, OTHER_FORM_WEIGHT, PAIR_MARK, termOf } from "../words/terms.ts";
import { fold } from "../words/words.ts";

const WORD_CHARACTER = "[a-z0-9\\u0080-\\uffff]";

/** Counts one query's terms in short texts. */
export class TermMatcher {
  readonly terms: string[];
  /** How much each of `terms` counts in the query. */
  readonly weights: number[];
  private readonly related: string[][];
  private readonly hasPairs: boolean;
  /** Matches the words that may have one of the terms. Stemming every word would cost more than the search did. */
  private readonly likelyWords: RegExp;
  private readonly matchesByWord = new Map<string, { at: number; count: number }[]>();

  /** `relatedTo` gives the terms that count as other forms of one. */
  constructor(query: string, relatedTo: (term: string) => string[] = () => []) {
    const weighted = weightedTerms(query);
    this.terms = [...weighted.keys()];
    this.weights = [...weighted.values()];
    this.related = this.terms.map(relatedTo);
    this.hasPairs = this.terms.some((term) => term.includes(PAIR_MARK));
    // A stem may differ from its word in its last two letters: "tri" is the stem of "trying".
    const starts = [...this.terms, ...this.related.flat()].map((term) =>
      [...term].slice(0, Math.min(4, Math.max(1, term.length - 2))).join(""),
    );
    const anyStart = [...new Set(starts)].map((start) => RegExp.escape(start)).join("|") || "(?!)";
    this.likelyWords = new RegExp(`(?<!${WORD_CHARACTER})0{0,20}(?:${anyStart})${WORD_CHARACTER}*`, "g");
  }

  /** How often a text holds each of `terms`, or undefined if it holds none. */
  count(text: string): number[] | undefined {
    const words = [...(fold(text).match(this.likelyWords) ?? []), ...(this.hasPairs ? joinedPairs(text) : [])];
    let counts: number[] | undefined;
    for (const word of words) {
      for (const { at, count } of this.matchesByWord.getOrInsertComputed(word, () => this.matchesOf(word))) {
        counts ??= this.terms.map(() => 0);
        (counts[at] as number) += count;
      }
    }
    return counts;
  }

  private matchesOf(word: string): { at: number; count: number }[] {
    const found = termOf(word);
    return this.terms.flatMap((term, at) => {
      if (term === found) return { at, count: 1 };
      const isForm = this.related[at]?.includes(found) || (term[0] === found[0] && isFormOf(found, term));
      return isForm ? { at, count: OTHER_FORM_WEIGHT } : [];
    });
  }
}
