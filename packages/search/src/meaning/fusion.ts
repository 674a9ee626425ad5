import type { SlotTable } from "../slot-table.ts";
import type { Model } from "./model.ts";
import { highestCosine } from "./vector-bytes.ts";

/** A passage that shares no word with the query must be at least this similar to be a hit. */
const MIN_SIMILARITY = 0.2;

/**
 * Adds to each passage's word score its similarity to the query: 0 for unrelated texts, 1 for the same text. Both are
 * fractions of a perfect match, so they can be added as they are. Returns whether every passage had its vectors.
 */
export function addMeaning(
  scores: Float32Array,
  slotTable: SlotTable,
  vectors: (Int8Array | undefined)[],
  query: Float32Array,
  { baseline }: Model,
): boolean {
  const notEmbedded: number[] = [];
  const best = { words: 0, similarity: 0 };
  for (let slot = 0; slot < scores.length; slot++) {
    if (!slotTable.owners[slot]) continue;
    const words = scores[slot] as number;
    const windows = vectors[slot];
    best.words = Math.max(best.words, words);
    if (!windows) {
      notEmbedded.push(slot);
      continue;
    }
    const similarity = Math.max(0, (highestCosine(windows, query) - baseline) / (1 - baseline));
    best.similarity = Math.max(best.similarity, similarity);
    if (words > 0 || similarity >= MIN_SIMILARITY) scores[slot] = words + similarity;
  }
  // A passage without vectors, such as a new one, must not rank lower for that. It is given a similarity in proportion
  // to its word score.
  if (best.words > 0) {
    const factor = 1 + best.similarity / best.words;
    for (const slot of notEmbedded) (scores[slot] as number) *= factor;
  }
  return notEmbedded.length === 0;
}
