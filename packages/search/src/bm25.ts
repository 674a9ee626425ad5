import type { SlotTable } from "./slot-table.ts";
import { queryTerms } from "./terms.ts";

// BM25's constants. K1 and K3 limit how much a repeated term counts, in a passage and in the query. B sets how much
// a passage's length counts.
const K1 = 1.2;
const K3 = 2;
const B = 0.5;

/** The weight of a term that occurs in `passageCount` of all `passages`. It is above zero even if it occurs in all. */
export function inverseFrequency(passageCount: number, passages: number): number {
  return Math.log(1 + (Math.max(passages - passageCount, 0) + 0.5) / (passageCount + 0.5));
}

/**
 * Each slot's BM25 score, as a share of the query: a passage of average length that holds every term once gets 1.
 * A match on one word of many therefore stays small even when it is the best there is.
 */
export function wordScores(slotTable: SlotTable, text: string): Float32Array {
  const scores = slotTable.blankScores();
  const dampingPerWord = (K1 * B * slotTable.passages) / slotTable.words;
  const terms = [...queryTerms(text)].map(([term, repeats]) => {
    const { passageCount, groups } = slotTable.postings.ofTerm(term);
    const idf = inverseFrequency(passageCount, slotTable.passages);
    return { groups, weight: (idf * repeats * (K3 + 1)) / (repeats + K3) };
  });
  const totalWeight = terms.reduce((sum, { weight }) => sum + weight, 0);
  for (const { groups, weight } of terms) {
    for (const { count, slots } of groups)
      addTerm(scores, slotTable, slots, count, weight / totalWeight, dampingPerWord);
  }
  return scores;
}

function addTerm(
  scores: Float32Array,
  slotTable: SlotTable,
  slots: Int32Array,
  count: number,
  weight: number,
  dampingPerWord: number,
): void {
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at] as number;
    const damping = count + K1 * (1 - B) + dampingPerWord * (slotTable.lengths[slot] as number);
    (scores[slot] as number) += (weight * count * (K1 + 1)) / damping;
  }
}
