import type { Results } from "./types.ts";

const NOTES: Record<Results["meaning"], string> = {
  used: "",
  partial: "Matched partly by words alone: some passages are not embedded yet (`librarian embeddings status`).",
  off: "Matched by words, not meaning.",
  unavailable: "Matched by words, not meaning: the embedding model is not ready (`librarian doctor`).",
};

/** The line with which a result says that meaning was not used, or "" when it was. */
export function meaningNote(meaning: Results["meaning"]): string {
  return NOTES[meaning];
}
