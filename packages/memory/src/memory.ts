import { Jobs } from "@librarian/base/jobs";
import { Recall } from "./query/answer-cache.ts";
import type { Memory, MemoryOptions } from "./types.ts";
import { Workers } from "./workers.ts";

/** Starts nothing and opens nothing until a call needs it. */
export function openMemory(options: MemoryOptions): Memory {
  const [workers, recall, jobs] = [new Workers(options), new Recall(options.kb), new Jobs()];
  return {
    ...options,
    workers,
    recall,
    jobs,
    async close() {
      await Promise.all([jobs.cancelAll(), workers.close()]);
      recall.close();
    },
  };
}
