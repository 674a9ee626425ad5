import { PostingsReader } from "./postings.ts";
import { REMEMBERED_REMOVALS, type StoreState, type TermStore } from "./term-store.ts";

/** A document's place in the slot table. Its passages fill the slots from `start` up to `end`. */
export interface DocumentSlots {
  id: string;
  weight: number;
  start: number;
  end: number;
  /** Its length in words. */
  words: number;
}

/** What a search adds up, by slot. A document's score is at its first slot. */
export interface Sums {
  passageScores: Float32Array;
  documentScores: Float32Array;
  termCounts: Uint16Array;
}

/**
 * What ranking needs to know of every document and passage, held in memory. Each passage has a slot, which is its index
 * in every array of scores. The slots of removed passages stay empty until a new table replaces this one.
 */
export class SlotTable {
  /** Each slot's passage key, ascending. */
  readonly keys: number[] = [];
  /** Each slot's length in words. */
  readonly lengths: number[] = [];
  /** Each slot's document, until it is removed. */
  readonly owners: (DocumentSlots | undefined)[] = [];
  /** No document's weight is above this. */
  maxWeight = 0;
  /** How many documents and passages exist, and how many words they hold in all. */
  documents = 0;
  passages = 0;
  words = 0;

  postings: PostingsReader;
  private sums = newSums(0);

  private constructor(
    tables: TermStore,
    private state: StoreState,
  ) {
    this.postings = new PostingsReader(tables, this);
  }

  /** The slots of the documents that are stored now. It updates `previous` when it can, and else builds a new table. */
  static of(tables: TermStore, previous?: SlotTable): SlotTable {
    const now = tables.state();
    const slotTable = previous?.canUpdateTo(now) ? previous : new SlotTable(tables, { ...now, next: 0 });
    if (slotTable.state.removals === now.removals && slotTable.state.next === now.next) return slotTable;
    for (const key of tables.removedSince(slotTable.state.removals)) slotTable.remove(key);
    for (const { key, id, weight, lengths } of tables.documentsFrom(slotTable.state.next)) {
      slotTable.add(key, id, weight, JSON.parse(lengths));
    }
    slotTable.postings = new PostingsReader(tables, slotTable);
    slotTable.state = now;
    return slotTable;
  }

  /** Zeros for each slot. Every call reuses the same arrays, so finish with them before calling again. */
  blankSums(): Sums {
    if (this.sums.termCounts.length !== this.keys.length) this.sums = newSums(this.keys.length);
    else for (const array of Object.values(this.sums)) array.fill(0);
    return this.sums;
  }

  /** The slots of passage keys, which must ascend. */
  slotsOf(keys: number[]): Int32Array {
    const slots = new Int32Array(keys);
    return slots.subarray(0, replaceByPlaces(slots, this.keys));
  }

  private canUpdateTo(now: StoreState): boolean {
    const missedRemovals = now.removals - this.state.removals;
    const mostlyEmpty = this.keys.length > 2 * this.passages + REMEMBERED_REMOVALS;
    const isEarlierState = now.identity === this.state.identity && now.next >= this.state.next && missedRemovals >= 0;
    return isEarlierState && missedRemovals <= REMEMBERED_REMOVALS && !mostlyEmpty;
  }

  private add(key: number, id: string, weight: number, lengths: number[]): void {
    const document = { id, weight, start: this.keys.length, end: this.keys.length + lengths.length, words: 0 };
    this.documents++;
    this.maxWeight = Math.max(this.maxWeight, weight);
    this.passages += lengths.length;
    for (const length of lengths) {
      this.keys.push(key);
      key++;
      this.lengths.push(length);
      this.owners.push(document);
      document.words += length;
    }
    this.words += document.words;
  }

  private remove(key: number): void {
    const [slot = -1] = this.slotsOf([key]);
    const document = this.owners[slot];
    if (!document) return;
    this.owners.fill(undefined, document.start, document.end);
    this.passages -= document.end - document.start;
    this.documents--;
    this.words -= document.words;
  }
}

/** Replaces ascending keys by their places in `all`, leaving out those that it lacks. Returns how many are left. */
function replaceByPlaces(keys: Int32Array, all: number[]): number {
  let found = 0;
  let low = 0;
  for (let at = 0; at < keys.length && all.length > 0; at++) {
    const key = keys[at] as number;
    // Keys rise by at least one per slot, so the slot is no later than `high`. Without removals it is exactly `high`.
    let high = Math.min(low + key - (all[low] as number), all.length - 1);
    if (all[high] === key) low = high;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((all[middle] as number) < key) low = middle + 1;
      else high = middle;
    }
    if (all[low] === key) keys[found++] = low;
  }
  return found;
}

function newSums(slots: number): Sums {
  return {
    passageScores: new Float32Array(slots),
    documentScores: new Float32Array(slots),
    termCounts: new Uint16Array(slots),
  };
}
