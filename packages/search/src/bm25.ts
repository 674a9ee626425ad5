import type { Roster } from "./roster.ts";
import { queryTerms } from "./terms.ts";

// BM25's constants: how soon repeats stop counting in a passage and in the query, and how much length matters.
const K1 = 1.2;
const K3 = 2;
const B = 0.5;

/** How telling a term is when `holding` of `passages` hold it. Above zero even for a term that all of them hold. */
export function inverseFrequency(holding: number, passages: number): number {
  return Math.log(1 + (Math.max(passages - holding, 0) + 0.5) / (holding + 0.5));
}

/**
 * Each slot's BM25 score, as a share of the query: a passage of average length that holds every term once gets 1.
 * A match on one word of many therefore stays small even when it is the best there is.
 */
export function wordScores(roster: Roster, text: string): Float32Array {
  const scores = roster.blankScores();
  const perWord = (K1 * B * roster.passages) / roster.words;
  const asked = [...queryTerms(text)].map(([term, repeats]) => {
    const { holding, groups } = roster.postings.ofTerm(term);
    return { groups, worth: (inverseFrequency(holding, roster.passages) * repeats * (K3 + 1)) / (repeats + K3) };
  });
  const whole = asked.reduce((sum, { worth }) => sum + worth, 0);
  for (const { groups, worth } of asked) {
    for (const { count, slots } of groups) addTerm(scores, roster, slots, count, worth / whole, perWord);
  }
  return scores;
}

function addTerm(
  scores: Float32Array,
  roster: Roster,
  slots: Int32Array,
  count: number,
  worth: number,
  perWord: number,
): void {
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at] as number;
    const damping = count + K1 * (1 - B) + perWord * (roster.lengths[slot] as number);
    (scores[slot] as number) += (worth * count * (K1 + 1)) / damping;
  }
}
