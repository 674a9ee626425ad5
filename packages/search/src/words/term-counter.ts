import { joinedPairs, TERM_CHARS, termOf } from "./terms.ts";
import { fold } from "./words.ts";

const BUCKET_BITS = 17;
const BUCKETS = 1 << BUCKET_BITS;
/** The most bytes in a token: a term in UTF-8, and its count. */
const TOKEN_BYTES = 3 * TERM_CHARS + 16;
const ZERO = 0x30;
const SPACE = 0x20;

/**
 * Turns a passage into what FTS5 stores for it: one token per term, which carries the term's count (`deploy_3`).
 * Reading `deploy_*` then gives all that BM25 needs without visiting a row, several times faster than FTS5's own
 * `bm25()`.
 *
 * This is the inner loop of indexing. It identifies a word by a 64-bit hash in a flat table and writes bytes, which is
 * about three times faster than making a string of each word to look up in a `Map`.
 */
export class TermCounter {
  /** A hash table with three numbers per bucket: a word's two hashes, and its term's number (0 in a free bucket). */
  private readonly table = new Int32Array(3 * BUCKETS);
  /** By term number: its count in the passage at hand, and where its token (up to the count) ends in `stems`. */
  private counts = [0];
  private ends = [0];
  private stems: Buffer = Buffer.alloc(0);
  private output: Buffer = Buffer.alloc(0);
  private readonly numbers = new Map<string, number>();
  private words = 0;

  /** `about` describes the passage's document, and counts in each of its passages. Pairs add nothing to `length`. */
  tokens(about: DocumentText, heading: string, text: string): { tokens: string; length: number } {
    const seen: number[] = [];
    const length = this.count(about.words, seen) + this.count(fold(heading), seen) + this.count(fold(text), seen);
    this.count(about.pairs, seen);
    this.count(joinedPairs(`${heading}\n${text}`).join(" "), seen);
    const tokens = this.print(seen);
    if (this.words > BUCKETS / 2) this.clear();
    return { tokens, length };
  }

  /** Counts the terms of a text, adds those that are new in this passage to `seen`, and returns the number of words. */
  private count(folded: string, seen: number[]): number {
    let words = 0;
    let start = 0;
    let hash1 = 0;
    let hash2 = 0;
    for (let at = 0; at <= folded.length; at++) {
      const code = at < folded.length ? folded.charCodeAt(at) : 0;
      if ((code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39) || code >= 0x80) {
        hash1 = Math.imul(hash1 ^ code, 0x9e3779b1);
        hash2 = Math.imul(hash2 + code, 0x85ebca6b) ^ (hash2 >>> 13);
        continue;
      }
      if (at > start) {
        const bucket = this.bucketOf(hash1, hash2);
        const number = this.table[bucket + 2] || this.addWord(folded.slice(start, at), bucket, hash1, hash2);
        const count = this.counts[number] as number;
        if (count === 0) seen.push(number);
        this.counts[number] = count + 1;
        words++;
      }
      start = at + 1;
      hash1 = 0;
      hash2 = 0;
    }
    return words;
  }

  /** Returns the tokens of the terms in `seen`, and resets their counts to zero. */
  private print(seen: number[]): string {
    this.output = withCapacity(this.output, seen.length * TOKEN_BYTES);
    const { output, stems, ends, counts } = this;
    let size = 0;
    for (const number of seen) {
      for (let at = ends[number - 1] as number; at < (ends[number] as number); at++)
        output[size++] = stems[at] as number;
      const count = counts[number] as number;
      if (count < 10) output[size++] = ZERO + count;
      else size += output.write(String(count), size);
      output[size++] = SPACE;
      counts[number] = 0;
    }
    return output.toString("utf8", 0, size);
  }

  /** Where a word's hashes are in the table, or the free bucket where they belong. */
  private bucketOf(hash1: number, hash2: number): number {
    const { table } = this;
    let bucket = 3 * (hash1 >>> (32 - BUCKET_BITS));
    while (table[bucket + 2] !== 0 && (table[bucket] !== hash1 || table[bucket + 1] !== hash2)) {
      bucket = (bucket + 3) % table.length;
    }
    return bucket;
  }

  /** Stems a word that is not in the hash table, stores it there, and returns its term's number. */
  private addWord(word: string, bucket: number, hash1: number, hash2: number): number {
    // The word is copied, because a slice of a string keeps the whole passage in memory.
    const stem = [...termOf(word), "_"].join("");
    let number = this.numbers.get(stem);
    if (!number) {
      const start = this.ends.at(-1) as number;
      this.stems = withCapacity(this.stems, start + TOKEN_BYTES);
      const written = this.stems.write(stem, start);
      number = this.ends.length;
      this.ends.push(start + written);
      this.counts.push(0);
      this.numbers.set(stem, number);
    }
    // One enormous passage must not fill the table.
    if (this.words < BUCKETS * 0.75) this.table.set([hash1, hash2, number], bucket);
    this.words++;
    return number;
  }

  private clear(): void {
    this.table.fill(0);
    this.counts = [0];
    this.ends = [0];
    this.numbers.clear();
    this.words = 0;
  }
}

function withCapacity(buffer: Buffer, size: number): Buffer {
  return size <= buffer.length ? buffer : Buffer.concat([buffer], 2 * size);
}

/** A document's title, description and tags, ready to be counted. */
interface DocumentText {
  words: string;
  pairs: string;
}

/** The title counts twice. */
export function documentText(title: string, description: string, tags: string): DocumentText {
  const text = `${title}\n${title}\n${description}\n${tags}`;
  return { words: fold(text), pairs: joinedPairs(text).join(" ") };
}
