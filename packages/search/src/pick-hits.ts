import { firstNotBefore } from "./binary-search.ts";
import type { WordScores } from "./bm25.ts";
import type { FactorOf } from "./document-factors.ts";
import type { SimilarityOf } from "./meaning/fusion.ts";
import type { DocumentSlots, SlotTable } from "./slot-table.ts";
import type { TermStore } from "./term-store.ts";
import type { Hit, Passage, Query } from "./types.ts";
import { queryTerms } from "./words/query-terms.ts";

/** At least this many of the best documents have their titles compared with the query. */
const CANDIDATES = 30;
/** For a title that is all of the query, and for one that is at least half of it. */
const TITLE_BOOST = 2.5;
const SUBJECT_BOOST = 1.5;
const LEAST_SCORE = 1e-30;

type Source = { tables: TermStore; slotTable: SlotTable; similarityOf?: SimilarityOf };

/** A passage with its weighted score. */
type Candidate = { document: DocumentSlots; score: number; slot: number };

/** A document's best passage, and what multiplies all of the document's scores. */
type BestPassage = Candidate & { factor: number };

/** Turns a score for each slot into the hits that a query asks for: filtered, weighted, best first, ties by id. */
export function pickHits(query: Query, scored: WordScores, factorOf: FactorOf, source: Source): Hit[] {
  const { tables, slotTable } = source;
  const passageAt = (slot: number): Passage => tables.passage(slotTable.keys[slot] as number);
  const candidates = boostedPassages(query, scored, factorOf, source).sort(bestFirst);
  const hits: Hit[] = [];
  const shownHeadings = new Map<DocumentSlots, Set<string>>();
  for (const { document, score, slot } of candidates) {
    if (hits.length >= query.limit) break;
    const headings = shownHeadings.get(document) ?? new Set();
    if (headings.size >= (query.perDocument ?? 1)) continue;
    const passage = passageAt(slot);
    if (headings.has(passage.heading)) continue;
    headings.add(passage.heading);
    shownHeadings.set(document, headings);
    const context = (query.context ? bestPassages(document, scored.scores, query.context) : []).map((other) => {
      const { heading, text, offset } = other.slot === slot ? passage : passageAt(other.slot);
      return { heading, text, offset, share: other.share };
    });
    hits.push({ id: document.id, ...passage, score, similarity: source.similarityOf?.(slot), context });
  }
  return hits;
}

/** The matching passages of the best documents, with the title's boost applied. */
function boostedPassages(query: Query, scored: WordScores, factorOf: FactorOf, source: Source): Candidate[] {
  const { scores, termCounts } = scored;
  const { tables, slotTable } = source;
  const asked = queryTerms(query.text);
  const best = bestDocuments(slotTable, scores, query, factorOf);
  const threshold = best[query.limit - 1]?.score ?? 0;
  const passages: Candidate[] = [];
  for (const { document, factor, score: unboosted } of best) {
    // A title's terms count in each of its passages, which tells without reading it how much it can gain at most.
    const mostBoost = boostFor(termCounts[document.start] as number, asked.size);
    if (unboosted * mostBoost < threshold) continue;
    const names = mostBoost > 1 ? tables.title(slotTable.keys[document.start] as number).split("\n") : [];
    const boost = Math.max(1, ...names.map((name) => titleBoost(name, asked)));
    for (let slot = document.start; slot < document.end; slot++) {
      const score = (scores[slot] as number) * factor * boost;
      if (score > 0) passages.push({ document, score, slot });
    }
  }
  return passages;
}

/** Puts the document that a query names above those that only mention it. */
function titleBoost(title: string, asked: Map<string, number>): number {
  const named = [...queryTerms(title).keys()];
  return named.every((term) => asked.has(term)) ? boostFor(named.length, asked.size) : 1;
}

/** The boost for a title that is made of `named` of the query's `asked` terms. */
function boostFor(named: number, asked: number): number {
  if (named >= asked) return TITLE_BOOST;
  return 2 * named >= asked ? SUBJECT_BOOST : 1;
}

/** A document's first passage and its `count` best ones, in the document's order. */
function bestPassages(document: DocumentSlots, scores: Float32Array, count: number): { slot: number; share: number }[] {
  const slots = Array.from({ length: document.end - document.start }, (_, at) => document.start + at);
  const best = slots.sort((a, b) => (scores[b] as number) - (scores[a] as number)).slice(0, count);
  const highest = scores[best[0] as number] as number;
  return [...new Set([document.start, ...best])]
    .sort((a, b) => a - b)
    .map((slot) => ({ slot, share: (scores[slot] as number) / highest }));
}

/** The best passage of each of the best documents that pass the filter, best first. */
function bestDocuments(slotTable: SlotTable, scores: Float32Array, query: Query, factorOf: FactorOf): BestPassage[] {
  const limit = Math.max(query.limit, CANDIDATES);
  const maxFactor = (query.boost ?? []).reduce(
    (product, { factor }) => product * Math.max(1, factor),
    slotTable.maxWeight,
  );
  const best: BestPassage[] = [];
  let threshold = LEAST_SCORE;
  for (let from = 0; ; ) {
    const first = nextReaching(scores, from, maxFactor, threshold);
    const document = slotTable.owners[first];
    if (!document) return best;
    from = document.end;
    const slot = highestSlot(scores, first, document.end);
    const factor = factorOf(document);
    const score = (scores[slot] as number) * factor;
    if (score < threshold) continue;
    insertInOrder(best, { document, factor, score, slot });
    if (best.length > limit) best.pop();
    threshold = best[limit - 1]?.score ?? threshold;
  }
}

/** The first slot from `start` whose score, times `factor`, reaches a threshold. Past the last slot if there is none. */
function nextReaching(scores: Float32Array, start: number, factor: number, threshold: number): number {
  let slot = start;
  while (slot < scores.length && (scores[slot] as number) * factor < threshold) slot++;
  return slot;
}

function insertInOrder(best: BestPassage[], passage: BestPassage): void {
  const place = firstNotBefore(best, (other) => bestFirst(other, passage) < 0);
  best.splice(place, 0, passage);
}

/** The first slot with the highest score, from `start` up to `end`. */
function highestSlot(scores: Float32Array, start: number, end: number): number {
  let highest = start;
  for (let slot = start + 1; slot < end; slot++) {
    if ((scores[slot] as number) > (scores[highest] as number)) highest = slot;
  }
  return highest;
}

function bestFirst(a: Candidate, b: Candidate): number {
  if (a.score !== b.score) return b.score - a.score;
  if (a.document.id === b.document.id) return 0;
  return a.document.id < b.document.id ? -1 : 1;
}
