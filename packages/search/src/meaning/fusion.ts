import type { SlotTable } from "../slot-table.ts";
import { brevity } from "../words/query-terms.ts";

/** A passage's similarity to the query: 0 for unrelated texts, 1 for the same text. Undefined until it is embedded. */
export type SimilarityOf = (slot: number) => number | undefined;

/** A passage that shares no word with the query must be at least this similar to be a hit. */
const MIN_SIMILARITY = 0.2;
const MEANING_WEIGHT = 1.25;

/**
 * Adds to each passage's word score its similarity to a query of `termCount` terms. Both are fractions of a perfect
 * match. Returns whether every passage had its vectors.
 */
export function addMeaning(
  scores: Float32Array,
  slotTable: SlotTable,
  similarityOf: SimilarityOf,
  termCount: number,
): boolean {
  // The model blurs a long query, while its words only get more telling.
  const weight = MEANING_WEIGHT * brevity(termCount);
  const notEmbedded: number[] = [];
  const best = { words: 0, similarity: 0 };
  for (let slot = 0; slot < scores.length; slot++) {
    if (!slotTable.owners[slot]) continue;
    const words = scores[slot] as number;
    const similarity = similarityOf(slot);
    best.words = Math.max(best.words, words);
    if (similarity === undefined) {
      notEmbedded.push(slot);
      continue;
    }
    best.similarity = Math.max(best.similarity, similarity);
    if (words > 0 || similarity >= MIN_SIMILARITY) scores[slot] = words + weight * similarity;
  }
  // A passage without vectors, such as a new one, must not rank lower for that. It is given a similarity in proportion
  // to its word score.
  if (best.words > 0) {
    const factor = 1 + (weight * best.similarity) / best.words;
    for (const slot of notEmbedded) (scores[slot] as number) *= factor;
  }
  return notEmbedded.length === 0;
}
