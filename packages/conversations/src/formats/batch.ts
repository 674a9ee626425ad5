import type { Batch, Entry } from "../types.ts";

/** The entries of some records. One that cannot be read is counted and skipped, since a later one may be sound. */
export function batchOf<Stored>(records: Stored[], position: number, entriesOf: (record: Stored) => Entry[]): Batch {
  const batch: Batch = { entries: [], position, skipped: 0 };
  for (const record of records) {
    try {
      batch.entries.push(...entriesOf(record));
    } catch {
      batch.skipped++;
    }
  }
  return batch;
}
