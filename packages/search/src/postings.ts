import type { Tables } from "./tables.ts";

/** The passages that hold a term: how many, and their slots grouped by how often they hold it. */
export interface Postings {
  passageCount: number;
  groups: { count: number; slots: Int32Array }[];
}

/** What postings need of the slot table. */
interface SlotLookup {
  readonly passages: number;
  slotsOf(keys: number[]): Int32Array;
}

/** Postings of at least this many passages are cached: they are slow to read and likely to be needed again. */
const MIN_CACHED = 500;
/** How many postings stay in memory for each passage in the index, at four bytes each. */
const CACHED_PER_PASSAGE = 24;

/** Reads postings as slots of one slot table, and caches the most recently used of the long ones. */
export class PostingsReader {
  private readonly cache = new Map<string, Postings>();
  private size = 0;

  constructor(
    private readonly tables: Tables,
    private readonly slotTable: SlotLookup,
  ) {}

  ofTerm(term: string): Postings {
    return this.cached(`term ${term}`, () => this.tables.postings(term));
  }

  /** The first slots of the documents that carry a label. */
  ofLabel(label: string): Int32Array {
    const { groups } = this.cached(`label ${label}`, () => [{ count: 1, keys: this.tables.labelled(label) }]);
    return groups[0]?.slots ?? new Int32Array();
  }

  private cached(name: string, read: () => { count: number; keys: number[] }[]): Postings {
    let postings = this.cache.get(name);
    if (!postings) {
      const groups = read().map(({ count, keys }) => ({ count, slots: this.slotTable.slotsOf(keys) }));
      postings = { passageCount: groups.reduce((sum, { slots }) => sum + slots.length, 0), groups };
    }
    if (postings.passageCount < MIN_CACHED) return postings;
    // Deleting and setting again moves the entry to the end, so the map is in order of last use.
    const wasCached = this.cache.delete(name);
    if (!wasCached) this.size += postings.passageCount;
    this.cache.set(name, postings);
    for (const [oldest, { passageCount }] of this.cache) {
      if (this.size <= CACHED_PER_PASSAGE * this.slotTable.passages) break;
      this.cache.delete(oldest);
      this.size -= passageCount;
    }
    return postings;
  }
}
