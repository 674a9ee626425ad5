import type { Jobs } from "@librarian/base/jobs";
import type { MemoryOptions } from "./options.ts";
import type { OutcomeCache } from "./outcome-cache.ts";
import type { Workers } from "./workers.ts";

/** The state that every memory operation shares. `openMemory` makes one. */
export interface Memory extends MemoryOptions {
  workers: Workers;
  cache: OutcomeCache;
  jobs: Jobs;
  /** Ends all workers. Their drafts are dropped; inbox notes stay. */
  close(): Promise<void>;
}

/** Every result has `text` for a model or a person to read; its other fields are for programs. */
export interface Reply {
  text: string;
}
