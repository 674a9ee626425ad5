import type { Roster } from "../roster.ts";
import type { Model } from "./model.ts";
import { nearest } from "./packing.ts";

/** A passage that shares no word with the query must be at least this similar to be a hit. */
const FLOOR = 0.2;

/**
 * Adds to each passage's word score its similarity to the query: 0 for unrelated texts, 1 for the same text. Both are
 * shares of a perfect match, so whichever has real evidence decides. Returns whether every passage had its vectors.
 */
export function addMeaning(
  scores: Float32Array,
  roster: Roster,
  vectors: (Int8Array | undefined)[],
  query: Float32Array,
  { baseline }: Model,
): boolean {
  const lacking: number[] = [];
  const best = { words: 0, similarity: 0 };
  for (let slot = 0; slot < scores.length; slot++) {
    if (!roster.owners[slot]) continue;
    const words = scores[slot] as number;
    const windows = vectors[slot];
    best.words = Math.max(best.words, words);
    if (!windows) {
      lacking.push(slot);
      continue;
    }
    const similarity = Math.max(0, (nearest(windows, query) - baseline) / (1 - baseline));
    best.similarity = Math.max(best.similarity, similarity);
    if (words > 0 || similarity >= FLOOR) scores[slot] = words + similarity;
  }
  // A note that was added a moment ago must not rank below the rest: its meaning is taken to agree with its words.
  if (best.words > 0) for (const slot of lacking) (scores[slot] as number) *= 1 + best.similarity / best.words;
  return lacking.length === 0;
}
