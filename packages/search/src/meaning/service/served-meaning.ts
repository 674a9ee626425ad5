import { keepingAlive, within } from "@librarian/base/jobs";
import type { SlotTable } from "../../slot-table.ts";
import type { Tables } from "../../tables.ts";
import type { SimilarityOf } from "../fusion.ts";
import type { MeaningSource, PassageVectors, QueryComparer } from "../source.ts";
import { type ServiceClient, ServiceDownError } from "./client.ts";
import type { Comparison } from "./messages.ts";

/** The longest that a search waits for a service that is up. */
const WAIT_MS = 300;

/**
 * Search by meaning for a process that must answer at once, such as a hook. It loads no vector: the service compares the
 * query with an index on disk. While the service is down or still loading, a search goes by words and does not wait.
 */
export class ServedMeaning implements MeaningSource {
  /** Whether a search found the service down. */
  wasDown = false;

  constructor(private readonly client: ServiceClient) {}

  vectorsOf(tables: Tables): PassageVectors {
    return { prepare: (query) => this.prepare(tables, query), embedSoon() {} };
  }

  /** Starts the service if it is down, and has it begin to load the model and an index's vectors. */
  async warm(index: string): Promise<void> {
    await keepingAlive(this.client.ask({ query: "", index }));
  }

  private async prepare(tables: Tables, query: string): Promise<QueryComparer> {
    let comparison: Comparison | undefined;
    const asking = this.client.askIfUp<Comparison | undefined>({ query, index: tables.file }).then(
      (value) => (comparison = value),
      (error) => (this.wasDown = error instanceof ServiceDownError),
    );
    await within(asking, { deadline: Date.now() + WAIT_MS });
    return (slotTable) =>
      comparison?.identity === tables.state().identity ? bySlot(comparison, slotTable) : "unavailable";
  }
}

/** The service numbers its slots differently, so they are matched by their keys. */
function bySlot({ keys, similarities }: Comparison, slotTable: SlotTable): SimilarityOf {
  const values = new Float32Array(slotTable.keys.length);
  let at = 0;
  for (let slot = 0; slot < values.length; slot++) {
    const key = slotTable.keys[slot] as number;
    while ((keys[at] ?? Infinity) < key) at++;
    values[slot] = keys[at] === key ? (similarities[at] as number) : Number.NaN;
  }
  return (slot) => (Number.isNaN(values[slot]) ? undefined : values[slot]);
}
