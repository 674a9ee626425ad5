import type { SlotTable } from "../slot-table.ts";
import type { Tables } from "../tables.ts";
import type { SimilarityOf } from "./fusion.ts";

/** Compares a query with the passages of a slot table, or says why it cannot. */
export type QueryComparer = (slotTable: SlotTable) => SimilarityOf | "off" | "unavailable";

/** The vectors of one index's passages. */
export interface PassageVectors {
  /** Embeds a query and returns its comparer. It never throws, and waits only so long for the model. */
  prepare(text: string): Promise<QueryComparer>;
  /** Call it when passages have been added. */
  embedSoon(): void;
}

/** What gives an index its search by meaning. */
export interface MeaningSource {
  /** `slotTable` returns the index's current slot table. */
  vectorsOf(tables: Tables, slotTable: () => SlotTable): PassageVectors;
}
