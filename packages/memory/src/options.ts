import type { KnowledgeBase } from "@librarian/bundle";
import type { Harness } from "@librarian/harness";

export interface MemoryOptions {
  kb: KnowledgeBase;
  /** Runs the workers. Without one, everything that needs no model still works. */
  harness?: Harness;
  /** Who changes are attributed to: `librarian/<version>`. */
  actor: string;
  /** How long an answer is reused for the same question. 0 turns that off. */
  cacheMs: number;
  /** How long a recent change or answer is included in the first prompt of a query. 0 turns that off. */
  hotMs: number;
  /** Librarian's home, which holds the record of the budget. */
  home: string;
  /** How many turns a day may run with nobody waiting for them. */
  backgroundTurns: number;
  maxWorkers: number;
  /** The longest turn of a worker. */
  timeoutMs: number;
  /** How long an unused worker waits for the next call. 0 keeps none. */
  spareMs: number;
  /** Whether the process outlives a call, so that work may go on after the reply. */
  resident: boolean;
  /** Whether a worker started this process, in which case it starts none itself and writes nothing. */
  insideWorker: boolean;
}
