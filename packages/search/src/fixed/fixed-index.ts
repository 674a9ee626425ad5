import { wordScores } from "../bm25.ts";
import { documentFactors } from "../document-factors.ts";
import { type ExplainedTerm, explainTerms } from "../explain.ts";
import { pickHits } from "../pick-hits.ts";
import { SlotTable } from "../slot-table.ts";
import type { Query, Results } from "../types.ts";
import { FixedStore } from "./fixed-store.ts";
import type { IndexData } from "./index-data.ts";

type WordQuery = Pick<Query, "text" | "filter" | "limit" | "boost">;

/** What both a `SearchIndex` and a `FixedIndex` can be asked. */
export interface WordIndex {
  search(query: WordQuery): Promise<Results>;
  explain(text: string): ExplainedTerm[];
}

/** Search by words over documents that never change. It scores exactly as a `SearchIndex` of the same documents. */
export class FixedIndex implements WordIndex {
  private readonly tables: FixedStore;
  private readonly slotTable: SlotTable;

  constructor(data: IndexData) {
    this.tables = new FixedStore(data);
    this.slotTable = SlotTable.of(this.tables);
  }

  async search(query: WordQuery): Promise<Results> {
    const { tables, slotTable } = this;
    const factorOf = documentFactors(slotTable, query);
    const scored = wordScores(slotTable, query.text);
    return { hits: pickHits(query, scored, factorOf, { tables, slotTable }), meaning: "off" };
  }

  explain(text: string): ExplainedTerm[] {
    return explainTerms(this.slotTable, text);
  }
}
