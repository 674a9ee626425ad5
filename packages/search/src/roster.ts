import { PostingsReader } from "./postings.ts";
import { REMEMBERED_REMOVALS, type State, type Tables } from "./tables.ts";

/** A document. Its passages fill the slots from `start` up to `end`. */
export interface Entry {
  id: string;
  weight: number;
  start: number;
  end: number;
}

/**
 * The little that ranking needs to know of every document and passage, in memory. A passage has a slot, its place in
 * every array of scores. Slots of removed passages stay empty until a new roster replaces this one.
 */
export class Roster {
  /** Each slot's passage key, ascending. */
  readonly keys: number[] = [];
  /** Each slot's length in words. */
  readonly lengths: number[] = [];
  /** Each slot's document, until it is removed. */
  readonly owners: (Entry | undefined)[] = [];
  /** No document's weight is above this. */
  heaviest = 0;
  /** How many passages exist, and their words. */
  passages = 0;
  words = 0;

  postings: PostingsReader;
  private scores = new Float32Array();

  private constructor(
    tables: Tables,
    private state: State,
  ) {
    this.postings = new PostingsReader(tables, this);
  }

  /** The roster of the tables as they are now: `previous` brought up to date where it can be, else a new one. */
  static of(tables: Tables, previous?: Roster): Roster {
    const now = tables.state();
    const roster = previous?.canReach(now) ? previous : new Roster(tables, { ...now, next: 0 });
    if (roster.state.removals === now.removals && roster.state.next === now.next) return roster;
    for (const key of tables.removedSince(roster.state.removals)) roster.drop(key);
    for (const { key, id, weight, lengths } of tables.documentsFrom(roster.state.next)) {
      roster.add(key, id, weight, JSON.parse(lengths));
    }
    roster.postings = new PostingsReader(tables, roster);
    roster.state = now;
    return roster;
  }

  /** A score of zero for each slot. It is the same array each time, which spares the garbage collector. */
  blankScores(): Float32Array {
    if (this.scores.length !== this.keys.length) this.scores = new Float32Array(this.keys.length);
    return this.scores.fill(0);
  }

  /** The slots of passage keys, which must ascend. */
  slotsOf(keys: number[]): Int32Array {
    const slots = new Int32Array(keys.length);
    let found = 0;
    let low = 0;
    for (const key of keys) {
      // Keys rise by at least one a slot, and by just one where nothing was removed.
      let high = Math.min(low + key - (this.keys[low] as number), this.keys.length - 1);
      if (this.keys[high] === key) low = high;
      while (low < high) {
        const middle = (low + high) >>> 1;
        if ((this.keys[middle] as number) < key) low = middle + 1;
        else high = middle;
      }
      if (this.keys[low] === key) slots[found++] = low;
    }
    return slots.subarray(0, found);
  }

  private canReach(now: State): boolean {
    const missed = now.removals - this.state.removals;
    const mostlyEmpty = this.keys.length > 2 * this.passages + REMEMBERED_REMOVALS;
    const behind = now.identity === this.state.identity && now.next >= this.state.next && missed >= 0;
    return behind && missed <= REMEMBERED_REMOVALS && !mostlyEmpty;
  }

  private add(key: number, id: string, weight: number, lengths: number[]): void {
    const entry = { id, weight, start: this.keys.length, end: this.keys.length + lengths.length };
    this.heaviest = Math.max(this.heaviest, weight);
    this.passages += lengths.length;
    for (const length of lengths) {
      this.keys.push(key++);
      this.lengths.push(length);
      this.owners.push(entry);
      this.words += length;
    }
  }

  private drop(key: number): void {
    const entry = this.owners[this.slotsOf([key])[0] ?? -1];
    if (!entry) return;
    this.owners.fill(undefined, entry.start, entry.end);
    this.passages -= entry.end - entry.start;
    for (const length of this.lengths.slice(entry.start, entry.end)) this.words -= length;
  }
}
