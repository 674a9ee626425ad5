import type { Entry, Roster } from "./roster.ts";
import type { Tables } from "./tables.ts";
import { queryTerms } from "./terms.ts";
import type { Hit, Query } from "./types.ts";

/** At least this many of the best documents have their title and best passage held against the query. */
const CANDIDATES = 30;
const SUBJECT_BOOST = 1.5;
const PHRASE_BOOST = 1.5;
/** A longer query is a task, which no passage quotes. */
const PHRASE_WORDS = 12;
const LEAST_SCORE = 1e-30;

/** A document that may give hits: its best passage's score and slot, and what multiplies its scores. */
type Candidate = { entry: Entry; factor: number; score: number; slot: number };

/** Turns a score for each slot into the hits that a query asks for: filtered, weighted, best first, ties by id. */
export function pickHits(tables: Tables, roster: Roster, scores: Float32Array, query: Query): Hit[] {
  const passages: Candidate[] = [];
  const asked = queryTerms(query.text);
  const phrase = query.favourPhrase ? phraseOf(query.text) : undefined;
  const best = bestDocuments(roster, scores, query, Math.max(query.limit, CANDIDATES));
  const bar = best[query.limit - 1]?.score ?? 0;
  for (const { entry, factor: own, slot: top } of best.filter(
    ({ score }) => score * SUBJECT_BOOST * PHRASE_BOOST >= bar,
  )) {
    const factor = isSubject(tables.title(roster.keys[entry.start] as number), asked) ? own * SUBJECT_BOOST : own;
    const quoted = phrase?.test(tables.passage(roster.keys[top] as number).text);
    for (let slot = entry.start; slot < entry.end; slot++) {
      const score = (scores[slot] as number) * factor * (quoted && slot === top ? PHRASE_BOOST : 1);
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

/** Whether a title is what the query is about: all of it is in the query, and it is at least half of the query. */
function isSubject(title: string, asked: Map<string, number>): boolean {
  const named = [...queryTerms(title).keys()];
  return named.length > 0 && 2 * named.length >= asked.size && named.every((term) => asked.has(term));
}

/** Matches the words of a short query in a row, with any spaces and punctuation between them. */
function phraseOf(text: string): RegExp | undefined {
  const parts = text.match(/[\p{L}\p{N}\p{M}]{1,80}/gu) ?? [];
  if (parts.length < 2 || parts.length > PHRASE_WORDS) return undefined;
  return new RegExp(parts.join("[\\s!-/:-@[-`{-~’]+"), "i");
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

function bestDocuments(roster: Roster, scores: Float32Array, query: Query, limit: number): Candidate[] {
  const factorOf = factors(roster, query);
  const most = (query.boost ?? []).reduce((product, { factor }) => product * Math.max(1, factor), roster.heaviest);
  let best: Candidate[] = [];
  let bar = LEAST_SCORE;
  for (let slot = 0; slot < scores.length; slot++) {
    let top = scores[slot] as number;
    const entry = top * most >= bar ? roster.owners[slot] : undefined;
    if (!entry) continue;
    let topSlot = slot;
    while (slot + 1 < entry.end) if ((scores[++slot] as number) > top) [top, topSlot] = [scores[slot] as number, slot];
    const factor = factorOf(entry);
    if (top * factor < bar) continue;
    best.push({ entry, factor, score: top * factor, slot: topSlot });
    if (best.length < 2 * limit + 32) continue;
    best = best.sort(bestFirst).slice(0, limit);
    bar = best.at(-1)?.score ?? bar;
  }
  return best.sort(bestFirst).slice(0, limit);
}

function bestFirst(a: Candidate, b: Candidate): number {
  return b.score - a.score || (a.entry.id < b.entry.id ? -1 : a.entry.id > b.entry.id ? 1 : 0);
}
