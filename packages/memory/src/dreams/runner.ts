import { tryLock } from "@librarian/base/lock";
import { stateFolder } from "@librarian/bundle";
import { saveTrace, type Trace } from "../trace.ts";
import type { Memory } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { failedOutcome, pendingOutcome } from "./outcomes.ts";
import type { DreamStatus, Outcome, Progress, Watch } from "./types.ts";

const CANCELLED = "It was cancelled, and the worker's draft was dropped.";

/** The run that is under way. */
interface Running {
  working: DreamStatus["working"];
  progress: Progress;
  cancel: AbortController;
}

/** Lets one worker draft at a time, across processes, and follows its progress. */
export class Runner {
  private running?: Running;

  constructor(private readonly memory: Memory) {}

  /** The run that is under way in this process. */
  get current(): Pick<Running, "working" | "progress"> | undefined {
    return this.running;
  }

  /** Ends the run that is under way, and returns whether there was one. */
  cancel(): boolean {
    this.running?.cancel.abort();
    return this.running !== undefined;
  }

  /** Runs `work` unless another run is under way. */
  async runExclusively(working: Running["working"], work: (watch: Watch) => Promise<Outcome>): Promise<Outcome> {
    const { kb } = this.memory;
    const release = this.running ? undefined : tryLock(`${stateFolder(kb.root)}/dream-lock`);
    if (!release) return this.busyOutcome();
    const progress: Progress = { startedAt: kb.now().toISOString(), steps: [] };
    const cancel = new AbortController();
    this.running = { working, progress, cancel };
    try {
      const traces: Trace[] = [];
      const outcome = await work({
        signal: cancel.signal,
        onStep: (step) => progress.steps.push(step),
        onTrace: (trace) => traces.push(trace),
      }).catch(pendingOutcome);
      for (const trace of traces) recordRefusal(kb.root, trace, outcome);
      return outcome;
    } finally {
      this.running = undefined;
      release();
    }
  }

  busyOutcome(): Outcome {
    const remedy = this.running ? ". Wait for it, or cancel it." : " in another Librarian process. Wait for it.";
    return { ran: false, reason: `A proposal is being drafted${remedy}` };
  }

  /** Runs work that needs a worker. A missing harness, a cancellation and a failure each become an outcome. */
  async withWorker(work: () => Promise<Outcome>): Promise<Outcome> {
    if (!this.memory.harness) return { ran: false, reason: NO_HARNESS };
    return work().catch((error) =>
      this.running?.cancel.signal.aborted ? { ran: false, reason: CANCELLED } : failedOutcome(error),
    );
  }
}

/** Marks the trace of a good turn as failed if no proposal came of its edits. */
function recordRefusal(root: string, trace: Trace, { ran, reason }: Outcome): void {
  const drafted = trace.steps.some(({ write, error }) => write && !error);
  if (drafted && !ran) saveTrace(root, { ...trace, error: reason });
}
