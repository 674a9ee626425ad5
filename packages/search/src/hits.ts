import type { Entry, Roster } from "./roster.ts";
import type { Tables } from "./tables.ts";
import type { Hit, Query } from "./types.ts";

/** A document that may give hits: its best passage's score, and what multiplies its scores. */
type Candidate = { entry: Entry; factor: number; score: number };

/** Turns a score for each slot into the hits that a query asks for: filtered, weighted, best first, ties by id. */
export function pickHits(tables: Tables, roster: Roster, scores: Float32Array, query: Query): Hit[] {
  const passages: (Candidate & { slot: number })[] = [];
  for (const { entry, factor } of bestDocuments(roster, scores, factors(roster, query), query.limit)) {
    for (let slot = entry.start; slot < entry.end; slot++) {
      const score = (scores[slot] as number) * factor;
      if (score > 0) passages.push({ entry, factor, score, slot });
    }
  }
  const hits: Hit[] = [];
  const shown = new Map<Entry, Set<string>>();
  for (const { entry, score, slot } of passages.sort(bestFirst)) {
    if (hits.length >= query.limit) break;
    const headings = shown.get(entry) ?? new Set();
    if (headings.size >= (query.perDocument ?? 1)) continue;
    const passage = tables.passage(roster.keys[slot] as number);
    if (headings.has(passage.heading)) continue;
    shown.set(entry, headings.add(passage.heading));
    hits.push({ id: entry.id, ...passage, score });
  }
  return hits;
}

/** What multiplies a document's scores: its weight and the query's boosts, or 0 when the filter leaves it out. */
type Factors = (entry: Entry) => number;

function factors(roster: Roster, { filter = {}, boost = [] }: Query): Factors {
  const carrying = (labels: string[]) => {
    const marks = new Uint8Array(roster.keys.length);
    for (const label of labels) for (const slot of roster.postings.ofLabel(label)) marks[slot] = 1;
    return marks;
  };
  const required = (filter.all ?? []).map((label) => carrying([label]));
  if (filter.any?.length) required.push(carrying(filter.any));
  const barred = filter.none?.length ? carrying(filter.none) : undefined;
  const excluded = new Set(filter.exclude);
  const boosts = boost.map(({ label, factor }) => ({ marks: carrying([label]), factor }));
  return (entry) => {
    if (barred?.[entry.start] || excluded.has(entry.id)) return 0;
    for (const marks of required) if (!marks[entry.start]) return 0;
    let product = entry.weight;
    for (const { marks, factor } of boosts) if (marks[entry.start]) product *= factor;
    return product;
  };
}

function bestDocuments(roster: Roster, scores: Float32Array, factorOf: Factors, limit: number): Candidate[] {
  let best: Candidate[] = [];
  let bar = Number.MIN_VALUE;
  roster.documents.forEach((entry) => {
    let top = 0;
    for (let slot = entry.start; slot < entry.end; slot++) top = Math.max(top, scores[slot] as number);
    const factor = top > 0 ? factorOf(entry) : 0;
    if (top * factor < bar) return;
    best.push({ entry, factor, score: top * factor });
    if (best.length < 2 * limit + 32) return;
    best = best.sort(bestFirst).slice(0, limit);
    bar = best.at(-1)?.score ?? bar;
  });
  return best.sort(bestFirst).slice(0, limit);
}

function bestFirst(a: Candidate, b: Candidate): number {
  return b.score - a.score || (a.entry.id < b.entry.id ? -1 : a.entry.id > b.entry.id ? 1 : 0);
}
