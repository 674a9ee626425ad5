import { Database } from "bun:sqlite";
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { SlotTable } from "../../slot-table.ts";
import { Tables } from "../../tables.ts";
import { TermCounter } from "../../words/term-counter.ts";
import { Meaning, type MeaningOptions } from "../meaning.ts";
import type { PassageVectors } from "../source.ts";
import type { Comparison } from "./messages.ts";

/** A search index whose vectors the service keeps in memory, for processes that are too short-lived to load them. */
export class HeldIndex {
  private readonly inode: number;
  private readonly db: Database;
  private readonly tables: Tables;
  private readonly meaning: Meaning;
  private readonly vectors: PassageVectors;
  private slotTable?: SlotTable;

  constructor(
    private readonly file: string,
    options: MeaningOptions,
  ) {
    this.inode = statSync(file).ino;
    this.db = new Database(file, { readonly: true });
    this.db.run("PRAGMA busy_timeout = 100");
    this.tables = new Tables(this.db, new TermCounter());
    this.meaning = new Meaning({ ...options, cache: dirname(file) });
    this.vectors = this.meaning.vectorsOf(this.tables, () => this.currentSlots());
  }

  /** Whether the file has been deleted or replaced since it was opened. */
  get isGone(): boolean {
    return statSync(this.file, { throwIfNoEntry: false })?.ino !== this.inode;
  }

  /** Undefined when the model is not ready. */
  async compare(query: string): Promise<Comparison | undefined> {
    const compare = await this.vectors.prepare(query);
    const slotTable = this.currentSlots();
    const similarityOf = compare(slotTable);
    if (typeof similarityOf === "string") return undefined;
    const keys = Float64Array.from(slotTable.keys);
    const similarities = Float32Array.from(slotTable.keys, (_key, slot) => similarityOf(slot) ?? Number.NaN);
    return { identity: this.tables.state().identity, keys, similarities };
  }

  close(): void {
    this.meaning.close();
    this.db.close();
  }

  private currentSlots(): SlotTable {
    const previous = this.slotTable;
    this.slotTable = undefined; // If the update throws, the next one builds a new table.
    this.slotTable = this.db.transaction(() => SlotTable.of(this.tables, previous))();
    return this.slotTable;
  }
}
