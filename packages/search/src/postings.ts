import type { PostingGroup, TermStore } from "./term-store.ts";
import { OTHER_FORM_WEIGHT, otherForms, relatedTerms } from "./words/terms.ts";

/** The passages that hold a term or another form of it. */
export interface Postings {
  /** Ascending. */
  slots: Int32Array;
  /** How often each of them holds it, with other forms at their lower weight. */
  counts: Float32Array;
  /** How many passages hold it. One that has only another form counts as a part of one. */
  frequency: number;
}

/** What postings need of the slot table. */
interface SlotLookup {
  readonly passages: number;
  readonly keys: number[];
  slotsOf(keys: number[]): Int32Array;
}

/** However often a passage has other forms of a term, they count for less than the term itself does once. */
const MAX_OTHERS = 0.45;
/** Postings of at least this many passages are cached: they are slow to read and likely to be needed again. */
const MIN_CACHED = 500;
/** How many postings stay in memory for each passage in the index, at eight bytes each. */
const CACHED_PER_PASSAGE = 16;

/** Reads postings as slots of one slot table, and caches the most recently used of the long ones. */
export class PostingsReader {
  private readonly cache = new Map<string, Postings>();
  private held = new Map<string, Postings>();
  private size = 0;
  /** All zeros between reads. */
  private countBySlot?: Float32Array;

  constructor(
    private readonly tables: TermStore,
    private readonly slotTable: SlotLookup,
  ) {}

  ofTerm(term: string): Postings {
    return this.held.get(term) ?? this.cached(`term ${term}`, () => this.readTerm(term));
  }

  /** Reads the postings of a query's terms, and keeps them for its search, until the next call. */
  hold(terms: string[]): Map<string, Postings> {
    this.held = new Map();
    for (const term of terms) this.held.set(term, this.ofTerm(term));
    return this.held;
  }

  /** The first slots of the documents that carry a label. */
  ofLabel(label: string): Int32Array {
    return this.cached(`label ${label}`, () => {
      const slots = this.slotTable.slotsOf(this.tables.labelled(label));
      return { slots, counts: new Float32Array(), frequency: slots.length };
    }).slots;
  }

  private readTerm(term: string): Postings {
    const forms = otherForms(term);
    const groups = [
      ...(forms ? this.tables.postingsFrom(forms.prefix, forms.maxChars) : this.tables.postings(term)),
      ...relatedTerms(term).flatMap((related) => this.tables.postings(related)),
    ];
    this.countBySlot ??= new Float32Array(this.slotTable.keys.length);
    const sum = { bySlot: this.countBySlot, found: new Int32Array(sizeOf(groups)), size: 0 };
    const exact = groups.filter((group) => group.term === term);
    for (const { keys, count } of groups.filter((group) => group.term !== term)) {
      addCount(sum, this.slotTable.slotsOf(keys), count * OTHER_FORM_WEIGHT, MAX_OTHERS);
    }
    for (const { keys, count } of exact) addCount(sum, this.slotTable.slotsOf(keys), count, Infinity);
    const slots = sum.found.subarray(0, sum.size).sort();
    const frequency = sizeOf(exact) + (slots.length - sizeOf(exact)) * OTHER_FORM_WEIGHT;
    return { slots, counts: takeCounts(sum.bySlot, slots), frequency };
  }

  private cached(name: string, read: () => Postings): Postings {
    const postings = this.cache.get(name) ?? read();
    if (postings.slots.length < MIN_CACHED) return postings;
    // Deleting and setting again moves the entry to the end, so the map is in order of last use.
    const wasCached = this.cache.delete(name);
    if (!wasCached) this.size += postings.slots.length;
    this.cache.set(name, postings);
    for (const [oldest, { slots }] of this.cache) {
      if (this.size <= CACHED_PER_PASSAGE * this.slotTable.passages) break;
      this.cache.delete(oldest);
      this.size -= slots.length;
    }
    return postings;
  }
}

/** A term's counts so far, and the first `size` slots that were `found` to have one. */
type Sum = { bySlot: Float32Array; found: Int32Array; size: number };

function sizeOf(groups: PostingGroup[]): number {
  return groups.reduce((size, { keys }) => size + keys.length, 0);
}

function addCount(sum: Sum, slots: Int32Array, count: number, most: number): void {
  const { bySlot, found } = sum;
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at] as number;
    if (bySlot[slot] === 0) found[sum.size++] = slot;
    bySlot[slot] = Math.min((bySlot[slot] as number) + count, most);
  }
}

/** The counts of some slots, which are zero again afterwards. */
function takeCounts(bySlot: Float32Array, slots: Int32Array): Float32Array {
  const counts = new Float32Array(slots.length);
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at] as number;
    counts[at] = bySlot[slot] as number;
    bySlot[slot] = 0;
  }
  return counts;
}
