import { documentFactors } from "./document-factors.ts";
import type { DocumentSlots, SlotTable } from "./slot-table.ts";
import type { Tables } from "./tables.ts";
import { queryTerms } from "./terms.ts";
import type { Hit, Query } from "./types.ts";

/** At least this many of the best documents are checked for the title and phrase boosts. */
const CANDIDATES = 30;
const SUBJECT_BOOST = 1.5;
const PHRASE_BOOST = 1.5;
/** A query of more words than this gets no phrase boost: a passage is unlikely to quote it. */
const PHRASE_WORDS = 12;
const LEAST_SCORE = 1e-30;

/** A passage with its weighted score. */
type Candidate = { document: DocumentSlots; score: number; slot: number };

/** A document's best passage, and what multiplies all of the document's scores. */
type BestPassage = Candidate & { factor: number };

/** Turns a score for each slot into the hits that a query asks for: filtered, weighted, best first, ties by id. */
export function pickHits(tables: Tables, slotTable: SlotTable, scores: Float32Array, query: Query): Hit[] {
  const candidates = boostedPassages(tables, slotTable, scores, query).sort(bestFirst);
  const hits: Hit[] = [];
  const shownHeadings = new Map<DocumentSlots, Set<string>>();
  for (const { document, score, slot } of candidates) {
    if (hits.length >= query.limit) break;
    const headings = shownHeadings.get(document) ?? new Set();
    if (headings.size >= (query.perDocument ?? 1)) continue;
    const passage = tables.passage(slotTable.keys[slot] as number);
    if (headings.has(passage.heading)) continue;
    headings.add(passage.heading);
    shownHeadings.set(document, headings);
    hits.push({ id: document.id, ...passage, score });
  }
  return hits;
}

/** The matching passages of the best documents, with the title and phrase boosts applied. */
function boostedPassages(tables: Tables, slotTable: SlotTable, scores: Float32Array, query: Query): Candidate[] {
  const asked = queryTerms(query.text);
  const phrase = query.favourPhrase ? phraseOf(query.text) : undefined;
  const best = bestDocuments(slotTable, scores, query, Math.max(query.limit, CANDIDATES));
  const threshold = best[query.limit - 1]?.score ?? 0;
  const contenders = best.filter(({ score }) => score * SUBJECT_BOOST * PHRASE_BOOST >= threshold);
  const passages: Candidate[] = [];
  for (const { document, factor: documentFactor, slot: bestSlot } of contenders) {
    const title = tables.title(slotTable.keys[document.start] as number);
    const factor = isSubject(title, asked) ? documentFactor * SUBJECT_BOOST : documentFactor;
    const hasPhrase = phrase?.test(tables.passage(slotTable.keys[bestSlot] as number).text);
    for (let slot = document.start; slot < document.end; slot++) {
      const phraseFactor = hasPhrase && slot === bestSlot ? PHRASE_BOOST : 1;
      const score = (scores[slot] as number) * factor * phraseFactor;
      if (score > 0) passages.push({ document, score, slot });
    }
  }
  return passages;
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

/** The best passage of each of the `limit` best documents that pass the filter, best first. */
function bestDocuments(slotTable: SlotTable, scores: Float32Array, query: Query, limit: number): BestPassage[] {
  const factorOf = documentFactors(slotTable, query);
  const maxFactor = (query.boost ?? []).reduce(
    (product, { factor }) => product * Math.max(1, factor),
    slotTable.maxWeight,
  );
  let best: BestPassage[] = [];
  let threshold = LEAST_SCORE;
  for (let slot = 0; slot < scores.length; slot++) {
    const mayQualify = (scores[slot] as number) * maxFactor >= threshold;
    const document = mayQualify ? slotTable.owners[slot] : undefined;
    if (!document) continue;
    const bestSlot = highestSlot(scores, slot, document.end);
    slot = document.end - 1;
    const factor = factorOf(document);
    const score = (scores[bestSlot] as number) * factor;
    if (score < threshold) continue;
    best.push({ document, factor, score, slot: bestSlot });
    // Trimming the list now and then raises the threshold, so that most later slots are skipped at once.
    if (best.length < 2 * limit + 32) continue;
    best = best.sort(bestFirst).slice(0, limit);
    threshold = best.at(-1)?.score ?? threshold;
  }
  return best.sort(bestFirst).slice(0, limit);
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
