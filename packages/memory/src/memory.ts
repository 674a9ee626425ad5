import { Jobs } from "@librarian/base/jobs";
import { CombinedNotes } from "@librarian/bundle/team";
import type { MemoryOptions } from "./options.ts";
import { OutcomeCache } from "./outcome-cache.ts";
import type { Memory } from "./types.ts";
import { Workers } from "./workers.ts";

/** Starts nothing and opens nothing until a call needs it. */
export function openMemory(options: MemoryOptions): Memory {
  const workers = new Workers(options);
  const cache = new OutcomeCache(options.kb);
  const jobs = new Jobs();
  return {
    ...options,
    notes: new CombinedNotes(options.kb),
    workers,
    cache,
    jobs,
    openBatches: new Set(),
    async close() {
      await Promise.all([jobs.cancelAll(), workers.close()]);
      cache.close();
    },
  };
}
