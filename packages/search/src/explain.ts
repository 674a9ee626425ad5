import { inverseFrequency } from "./bm25.ts";
import type { SlotTable } from "./slot-table.ts";
import { queryTerms } from "./words/query-terms.ts";

export type ExplainedTerm = { term: string; passages: number; idf: number };

/** The terms by which a text is searched, with how many passages hold each and its inverse frequency. */
export function explainTerms(slotTable: SlotTable, text: string): ExplainedTerm[] {
  return [...queryTerms(text).keys()].map((term) => {
    const passages = slotTable.postings.ofTerm(term).frequency;
    return { term, passages, idf: inverseFrequency(passages, slotTable.passages) };
  });
}
