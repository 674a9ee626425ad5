import { TERM_CHARS, termOf } from "./terms.ts";
import { fold } from "./words.ts";

const PLACE_BITS = 17;
const PLACES = 1 << PLACE_BITS;
/** No token is longer: a term in UTF-8, and a count. */
const TOKEN_BYTES = 3 * TERM_CHARS + 16;
const [ZERO, SPACE] = [0x30, 0x20];

/**
 * Turns a passage into what FTS5 stores for it: one token a term, which carries the term's count (`deploy_3`).
 * Reading `deploy_*` then gives all that BM25 needs without visiting a row, several times faster than FTS5's own
 * `bm25()`.
 *
 * This is the inner loop of indexing. It knows a word by a 64-bit hash in a flat table and writes bytes, which is
 * about three times faster than making a string of each word to look up in a `Map`.
 */
export class TermCounter {
  /** Three numbers a place: a word's two hashes, and its term's number (0 where the place is free). */
  private readonly table = new Int32Array(3 * PLACES);
  /** By term number: its count in the passage at hand, and where its token (up to the count) ends in `stems`. */
  private counts = [0];
  private ends = [0];
  private stems: Buffer = Buffer.alloc(0);
  private output: Buffer = Buffer.alloc(0);
  private readonly numbers = new Map<string, number>();
  private words = 0;

  /** `about` is the folded text that describes the passage's document, which counts in each of its passages. */
  tokens(about: string, heading: string, text: string): { tokens: string; length: number } {
    const seen: number[] = [];
    const length = this.count(about, seen) + this.count(fold(heading), seen) + this.count(fold(text), seen);
    const tokens = this.print(seen);
    if (this.words > PLACES / 2) this.forget();
    return { tokens, length };
  }

  private count(folded: string, seen: number[]): number {
    let [words, start, first, second] = [0, 0, 0, 0];
    for (let at = 0; at <= folded.length; at++) {
      const code = at < folded.length ? folded.charCodeAt(at) : 0;
      if ((code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39) || code >= 0x80) {
        first = Math.imul(first ^ code, 0x9e3779b1);
        second = Math.imul(second + code, 0x85ebca6b) ^ (second >>> 13);
        continue;
      }
      if (at > start) {
        const place = this.placeOf(first, second);
        const number = this.table[place + 2] || this.learn(folded.slice(start, at), place, first, second);
        if ((this.counts[number] as number)++ === 0) seen.push(number);
        words++;
      }
      start = at + 1;
      first = second = 0;
    }
    return words;
  }

  /** The tokens of the terms seen, whose counts go back to zero. */
  private print(seen: number[]): string {
    this.output = withRoom(this.output, seen.length * TOKEN_BYTES);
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

  /** Where a word's hashes are in the table, or the free place where they belong. */
  private placeOf(first: number, second: number): number {
    const { table } = this;
    let place = 3 * (first >>> (32 - PLACE_BITS));
    while (table[place + 2] !== 0 && (table[place] !== first || table[place + 1] !== second)) {
      place = (place + 3) % table.length;
    }
    return place;
  }

  private learn(word: string, place: number, first: number, second: number): number {
    // A slice would keep its whole passage in memory; its copy does not.
    const stem = [...termOf(word), "_"].join("");
    let number = this.numbers.get(stem);
    if (!number) {
      const start = this.ends.at(-1) as number;
      this.stems = withRoom(this.stems, start + TOKEN_BYTES);
      number = this.ends.push(start + this.stems.write(stem, start)) - 1;
      this.counts.push(0);
      this.numbers.set(stem, number);
    }
    // One enormous passage must not fill the table.
    if (this.words++ < PLACES * 0.75) this.table.set([first, second, number], place);
    return number;
  }

  private forget(): void {
    this.table.fill(0);
    this.counts = [0];
    this.ends = [0];
    this.numbers.clear();
    this.words = 0;
  }
}

function withRoom(buffer: Buffer, size: number): Buffer {
  return size <= buffer.length ? buffer : Buffer.concat([buffer], 2 * size);
}

/** A document's title, description and tags, folded. The title counts twice. */
export function aboutText(title: string, description: string, tags: string): string {
  return fold(`${title}\n${title}\n${description}\n${tags}`);
}
