import type { Roster } from "./roster.ts";
import type { Tables } from "./tables.ts";

/** The passages that hold a term: how many, and their slots grouped by how often they hold it. */
export interface Postings {
  holding: number;
  groups: { count: number; slots: Int32Array }[];
}

/** A term held by this many passages is slow enough to read, and likely enough to come again, to keep in memory. */
const COMMON = 500;
/** How many postings stay in memory for each passage in the index, at four bytes each. */
const KEPT_PER_PASSAGE = 24;

/** Reads postings from the tables as one roster shows them, and keeps those of common terms and labels. */
export class PostingsReader {
  private readonly kept = new Map<string, Postings>();
  private size = 0;

  constructor(
    private readonly tables: Tables,
    private readonly roster: Roster,
  ) {}

  ofTerm(term: string): Postings {
    return this.keep(`term ${term}`, () => this.tables.postings(term));
  }

  /** The first slots of the documents that carry a label. */
  ofLabel(label: string): Int32Array {
    const { groups } = this.keep(`label ${label}`, () => [{ count: 1, keys: this.tables.labelled(label) }]);
    return groups[0]?.slots ?? new Int32Array();
  }

  private keep(name: string, read: () => { count: number; keys: number[] }[]): Postings {
    let postings = this.kept.get(name);
    if (!postings) {
      const groups = read().map(({ count, keys }) => ({ count, slots: this.roster.slotsOf(keys) }));
      postings = { holding: groups.reduce((sum, { slots }) => sum + slots.length, 0), groups };
    }
    if (postings.holding < COMMON) return postings;
    if (!this.kept.delete(name)) this.size += postings.holding;
    this.kept.set(name, postings);
    for (const [oldest, { holding }] of this.kept) {
      if (this.size <= KEPT_PER_PASSAGE * this.roster.passages) break;
      this.kept.delete(oldest);
      this.size -= holding;
    }
    return postings;
  }
}
