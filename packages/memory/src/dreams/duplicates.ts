import { posix } from "node:path";
import type { Concept } from "@librarian/bundle";
import { haveSameReaders } from "@librarian/bundle/read-only";
import { words } from "@librarian/search";
import { forEachYielding } from "./for-each-yielding.ts";

/** The share of their words that two concepts must have in common. */
const MIN_OVERLAP = 0.65;
/** A body is compared by the word pairs with the lowest hashes, which two like texts mostly share. */
const SAMPLE_PAIRS = 64;
/** A body with fewer word pairs than this is too short to compare. */
const MIN_PAIRS = 8;
/** How many earlier concepts with the same word a concept is compared with. The limit keeps the work linear. */
const MAX_CANDIDATES_PER_WORD = 16;

/** What a concept is compared by. */
export interface Fingerprint {
  path: string;
  /** Sorted hashes of the words of its title and description, and of a sample of its body. */
  title: Uint32Array;
  body: Uint32Array;
  /** The numbers in its title: "Sprint 12" and "Sprint 13" are a series, however alike. */
  numbers: string;
  project?: string;
}

export interface Duplicate {
  paths: [string, string];
  overlap: number;
  by: "title" | "body";
}

export function fingerprintOf({ path, title, description, body, project }: Concept): Fingerprint {
  const text = words(body);
  const pairs = hashes(text.slice(1).map((word, i) => `${text[i]} ${word}`));
  // Many folders hold a README.md; the name alone makes no two of them alike.
  const unnamed = !description && title === posix.parse(path).name;
  return {
    path,
    title: hashes(unnamed ? [] : words(`${title} ${description}`)),
    body: pairs.slice(0, pairs.length < MIN_PAIRS ? 0 : SAMPLE_PAIRS),
    numbers: title.match(/\p{Nd}+/gu)?.join() ?? "",
    project,
  };
}

/** Pairs of concepts that look like one, likeliest first. Each concept is paired with its closest earlier one. */
export async function findDuplicates(concepts: Fingerprint[]): Promise<Duplicate[]> {
  const best = new Map<string, Duplicate>();
  for (const by of ["title", "body"] as const) {
    await eachCandidate(concepts, by, (earlier, later) => {
      if (differ(earlier.numbers, later.numbers) || !shareAProject(earlier, later)) return;
      const overlap = jaccard(earlier[by], later[by]);
      if (overlap < MIN_OVERLAP || overlap <= (best.get(later.path)?.overlap ?? 0)) return;
      best.set(later.path, { paths: [earlier.path, later.path], overlap, by });
    });
  }
  return [...best.values()].sort((a, b) => b.overlap - a.overlap);
}

/** Prefix filtering: two sets that overlap enough must share one of the rarest few words of each. */
export async function eachCandidate(
  concepts: Fingerprint[],
  by: Duplicate["by"],
  compare: (earlier: Fingerprint, later: Fingerprint) => void,
): Promise<void> {
  const counts = new Map<number, number>();
  await forEachYielding(concepts, (concept) => {
    for (const word of concept[by]) counts.set(word, (counts.get(word) ?? 0) + 1);
  });
  const conceptsByWord = new Map<number, Fingerprint[]>();
  await forEachYielding(concepts, (concept) => {
    const counted = Array.from(concept[by], (word) => ({ word, count: counts.get(word) ?? 0 }));
    const rarest = counted
      .sort((a, b) => a.count - b.count)
      .slice(0, counted.length - Math.ceil(MIN_OVERLAP * counted.length) + 1);
    const candidates = new Set<Fingerprint>();
    for (const { word } of rarest.filter(({ count }) => count > 1)) {
      const earlier = conceptsByWord.get(word) ?? [];
      for (const other of earlier) candidates.add(other);
      if (earlier.push(concept) > MAX_CANDIDATES_PER_WORD) earlier.shift();
      conceptsByWord.set(word, earlier);
    }
    for (const other of candidates) compare(other, concept);
  });
}

function hashes(texts: string[]): Uint32Array {
  // 31 bits stay small integers, which a Map handles fastest.
  return Uint32Array.from(new Set(texts.map((text) => Bun.hash.xxHash32(text) >>> 1))).sort();
}

/** The share of their words that two sorted sets have in common, or 0 as soon as it cannot reach `MIN_OVERLAP`. */
function jaccard(a: Uint32Array, b: Uint32Array): number {
  const mostUnshared = ((1 - MIN_OVERLAP) * Math.min(a.length, b.length)) / MIN_OVERLAP + 1;
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (i + j - 2 * shared > mostUnshared) return 0;
    const difference = (a[i] as number) - (b[j] as number);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return shared / (a.length + b.length - shared);
}

function shareAProject(a: Fingerprint, b: Fingerprint): boolean {
  return haveSameReaders(a, b) || haveSameReaders(b, a);
}

function differ(a: string | undefined, b: string | undefined): boolean {
  return Boolean(a && b && a !== b);
}
