import type { Postings } from "./postings.ts";
import type { DocumentSlots, SlotTable, Sums } from "./slot-table.ts";
import type { Statistics } from "./types.ts";
import { brevity, weightedTerms } from "./words/query-terms.ts";

/** BM25's k1, which limits how much a term gains by being repeated in a text. */
const K1 = 1.2;
/** BM25's b, which sets how much a text's length counts against it. */
const PASSAGE_B = 0.5;
const DOCUMENT_B = 0.75;
/** The share of a passage's score that comes from its whole document, where the query's other words may be. */
const DOCUMENT_SHARE = 0.3;

const NO_OTHER_INDEX: Statistics = { documents: 0, passages: 0, words: 0, holding: new Map() };

interface AverageLengths {
  passageWords: number;
  documentWords: number;
}

export interface WordScores {
  /**
   * By slot, as a share of the query: a document of average length that holds every term once gets 1. A match on one
   * word of many therefore stays small even when it is the best there is.
   */
  scores: Float32Array;
  /** How many terms the query has, and by slot how many of them it holds. */
  terms: number;
  termCounts: Uint16Array;
}

/** The weight of a term that occurs in `passageCount` of all `passages`. It is above zero even if it occurs in all. */
export function inverseFrequency(passageCount: number, passages: number): number {
  return Math.log(1 + (Math.max(passages - passageCount, 0) + 0.5) / (passageCount + 0.5));
}

/** Scores every passage by BM25. The scores are valid until the next call on the same table. */
export function wordScores(slotTable: SlotTable, text: string, beside = NO_OTHER_INDEX): WordScores {
  const passages = slotTable.passages + beside.passages;
  const words = slotTable.words + beside.words;
  const average = { passageWords: words / passages, documentWords: words / (slotTable.documents + beside.documents) };
  const terms = [...weightedTerms(text)].map(([term, weight]) => {
    const postings = slotTable.postings.ofTerm(term);
    const holding = postings.frequency + (beside.holding.get(term) ?? 0);
    return { postings, weight: weight * inverseFrequency(holding, passages) };
  });
  const totalWeight = terms.reduce((sum, { weight }) => sum + weight, 0);
  const sums = slotTable.blankSums();
  for (const { postings, weight } of terms) addTerm(sums, slotTable, postings, weight / totalWeight, average);

  // Any long document holds many words of a long query, so it is only a short one that the whole document answers.
  addDocuments(sums, slotTable, DOCUMENT_SHARE * brevity(terms.length));
  return { scores: sums.passageScores, termCounts: sums.termCounts, terms: terms.length };
}

/** Makes a share of each matching passage's score that of its document. */
function addDocuments({ passageScores, documentScores }: Sums, { owners }: SlotTable, share: number): void {
  for (let slot = 0; slot < passageScores.length; slot++) {
    if (passageScores[slot] === 0) continue;
    const { start } = owners[slot] as DocumentSlots;
    passageScores[slot] = (1 - share) * (passageScores[slot] as number) + share * (documentScores[start] as number);
  }
}

/** Adds one term's part to the score of each passage that holds it, and to that of each such passage's document. */
function addTerm(sums: Sums, slotTable: SlotTable, postings: Postings, weight: number, average: AverageLengths): void {
  const { slots, counts } = postings;
  const { owners, lengths } = slotTable;
  const { passageWords, documentWords } = average;
  // Slots ascend, so a document's passages come one after another.
  let inDocument = 0;
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at] as number;
    const count = counts[at] as number;
    const document = owners[slot] as DocumentSlots;
    const length = (lengths[slot] as number) / passageWords;
    (sums.passageScores[slot] as number) += weight * saturated(count, length, PASSAGE_B);
    (sums.termCounts[slot] as number)++;
    inDocument += count;
    if (at + 1 < slots.length && (slots[at + 1] as number) < document.end) continue;
    const documentLength = document.words / documentWords;
    (sums.documentScores[document.start] as number) += weight * saturated(inDocument, documentLength, DOCUMENT_B);
    inDocument = 0;
  }
}

/** What a count is worth in a text of this length, where 1 is the average length. */
function saturated(count: number, length: number, b: number): number {
  // A text that has only other forms of a term gains nothing by being short, or it would pass one with the term itself.
  const counted = count < 1 ? Math.max(length, 1) : length;
  return (count * (K1 + 1)) / (count + K1 * (1 - b + b * counted));
}
