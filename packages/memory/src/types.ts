import type { Jobs } from "@librarian/base/jobs";
import type { ChangeHeader, Concept } from "@librarian/bundle";
import type { CombinedNotes } from "@librarian/bundle/team";
import type { MemoryOptions } from "./options.ts";
import type { OutcomeCache } from "./outcome-cache.ts";
import type { Workers } from "./workers.ts";

/** The state that every memory operation shares. `openMemory` makes one. */
export interface Memory extends MemoryOptions {
  /** What the caller can read: `kb`, and the notes and docs of the checkout that they work in. */
  notes: CombinedNotes;
  workers: Workers;
  cache: OutcomeCache;
  jobs: Jobs;
  /** The batches that still take notes. */
  openBatches: Set<Batch>;
  /** Ends all workers. Their drafts are dropped; inbox notes stay. */
  close(): Promise<void>;
}

/** Inbox notes that one worker's turn files. */
export interface Batch {
  notes: [Concept, ...Concept[]];
  /** Whether a caller waits for one of them. If none does, the turn is background work. */
  attended: boolean;
  /** By each note's path. */
  filings: Promise<Map<string, Filing>>;
}

/** What became of an inbox note. */
export type Filing =
  | {
      state: "filed";
      summary: string;
      files: ChangeHeader["files"];
      changeId?: string;
      traceId?: string;
      warnings: string[];
    }
  | { state: "kept"; reason: string };

/** Every result has `text` for a model or a person to read; its other fields are for programs. */
export interface Reply {
  text: string;
}
