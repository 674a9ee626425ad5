import type { Passage } from "./types.ts";

/** A reader that has missed more removals than this reads the list of documents again. */
export const REMEMBERED_REMOVALS = 1000;

/** An `identity` set when the store was created, the `next` free key, and how many `removals` there were. */
export type StoreState = { identity: string; next: number; removals: number };

/** The keys, ascending, of the passages that hold `term` exactly `count` times. */
export type PostingGroup = { term: string; count: number; keys: number[] };

/** All that ranking reads of an index. A document's passages have consecutive keys, starting at the document's own. */
export interface TermStore {
  state(): StoreState;
  /** The documents from a key on, in the order of their keys. `lengths` is a JSON list: the words in each passage. */
  documentsFrom(key: number): Iterable<{ key: number; id: string; weight: number; lengths: string }>;
  /** The keys of the documents removed after a numbered removal. */
  removedSince(removal: number): number[];
  /** The keys of the documents that carry a label, ascending. */
  labelled(label: string): number[];
  /** The passages that hold a term, grouped by how often they hold it. */
  postings(term: string): PostingGroup[];
  /** The same for every word's term that starts with `prefix` and has at most `maxChars` characters. */
  postingsFrom(prefix: string, maxChars: number): PostingGroup[];
  title(document: number): string;
  passage(key: number): Passage;
}
