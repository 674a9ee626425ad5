import { messageOf, UserError } from "@librarian/base/errors";
import type { Draft } from "@librarian/bundle";
import {
  createLimiter,
  type Harness,
  HarnessError,
  type Limiter,
  PlanLimitError,
  type Release,
  type Turn,
  type Worker,
  type WorkerEvent,
} from "@librarian/harness";
import { backendTitles } from "@librarian/harness/backends";
import type { PrivateServer, RunRules, Step } from "@librarian/okf-mcp";
import { pauseUntilReset, spendBackgroundTurn } from "./budget.ts";
import type { MemoryOptions } from "./options.ts";
import { beginTrace, markTraceFailed, notationOf, type Trace } from "./trace.ts";

/** One turn for a worker to run. */
export interface Run {
  /** For the trace: what sort of call this is, and what the caller said. */
  kind: string;
  input: string | (() => string);
  /** The worker reads and writes only through this draft. Committing it after the turn is up to the caller. */
  draft: Draft;
  /** Called once a worker is ready, so that what it quotes is fresh however long the queue was. */
  prompt: () => string | Promise<string>;
  rules?: RunRules;
  /** Nobody asked for this turn. It counts against the budget, and throws `PausedError` if that is spent. */
  background?: boolean;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
  onStep?: (step: Step) => void;
  onEvent?: (event: WorkerEvent) => void;
  /** Given the trace of a turn that has succeeded. */
  onTrace?: (trace: Trace) => void;
}

/** A started worker, its private MCP server, and the function that frees its slot in the limiter. */
interface ReadyWorker {
  worker: Worker;
  server: PrivateServer;
  release: Release;
}

export const NO_HARNESS = `No harness is set up. Install ${backendTitles("or")} and run \`librarian setup\`.`;

/** Runs each turn on a fresh worker, a few at a time, and may keep one spare worker ready for the next. */
export class Workers {
  private readonly limiter: Limiter;
  private readonly closing = new AbortController();
  private readonly pending = new Set<Promise<unknown>>();
  private spare?: { ready: Promise<ReadyWorker | undefined>; identity: string; timer: Timer };

  constructor(private readonly options: MemoryOptions) {
    this.limiter = createLimiter(options.maxWorkers);
  }

  /** Runs one turn and stores its trace, even if it fails. A failed turn throws, usually a `HarnessError`. */
  run(run: Run): Promise<{ turn: Turn; trace: Trace }> {
    return this.track(this.turn(run));
  }

  /** Runs one turn, then has `commit` store its work. If that throws, the turn's trace has failed too. */
  async runAndCommit<T>(run: Run, commit: (turn: Turn, trace: Trace) => Promise<T>): Promise<T> {
    const { turn, trace } = await this.run(run);
    try {
      return await commit(turn, trace);
    } catch (error) {
      markTraceFailed(this.options.kb.root, trace.id, messageOf(error));
      throw error;
    }
  }

  /** Starts the spare worker, if spares are on, there is none, and a slot is free. */
  prepare(): void {
    const { harness, spareMs, insideWorker } = this.options;
    if (!harness || !spareMs || insideWorker || this.spare || this.closing.signal.aborted) return;
    const release = this.limiter.tryAcquire();
    if (!release) return;
    const ready = this.track(this.start(harness, release, this.closing.signal)).catch(() => undefined);
    const drop = (): void => {
      if (this.spare?.ready === ready) this.dropSpare();
    };
    this.spare = { ready, identity: JSON.stringify(harness.identity()), timer: setTimeout(drop, spareMs).unref() };
    void ready.then((started) => started?.worker.exited).then(drop);
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.dropSpare();
    while (this.pending.size > 0) await Promise.allSettled(this.pending);
  }

  private async turn(run: Run): Promise<{ turn: Turn; trace: Trace }> {
    const { harness, kb, timeoutMs, hotMs } = this.options;
    if (!harness) throw new HarnessError("not-installed", NO_HARNESS);
    const signal = AbortSignal.any([this.closing.signal, ...(run.signal ? [run.signal] : [])]);
    const endTrace = beginTrace(kb, harness, run.kind, "");
    const input = (): string => (typeof run.input === "string" ? run.input : run.input());
    const steps: Step[] = [];
    let given: string[] = [];
    let ready: ReadyWorker | undefined;
    let succeeded = false;
    try {
      run.onProgress?.(`Starting a ${harness.backend} worker`);
      ready = await this.takeSpare(harness);
      ready ??= await this.start(harness, await this.limiter.acquire(signal), signal);
      if (run.background) await spendBackgroundTurn(this.options);
      const prompt = await run.prompt();
      given = [...run.draft.seen];
      run.onProgress?.("The worker is thinking");
      const turn = await promptWorker(ready, prompt, { ...run, signal }, steps, timeoutMs);
      succeeded = true;
      const layer = run.kind === "query" && hotMs > 0 && steps.length === 0 ? "hot" : "deep";
      const { text: answer, usage, sessionId } = turn;
      const trace = endTrace({ input: input(), given, steps, answer, usage, sessionId, layer });
      run.onTrace?.(trace);
      return { turn, trace };
    } catch (error) {
      endTrace({ input: input(), given, steps, error: messageOf(error) });
      // A record that cannot be written pauses background work by itself.
      if (error instanceof PlanLimitError) await pauseUntilReset(this.options, error.resetsAt).catch(() => {});
      throw error;
    } finally {
      // A harness takes up to a second to exit, and the reply need not wait for that.
      if (ready) void this.track(stopWorker(ready).then(() => succeeded && this.prepare()));
    }
  }

  private async start(harness: Harness, release: Release, signal: AbortSignal): Promise<ReadyWorker> {
    let server: PrivateServer | undefined;
    try {
      const { PRIVATE_TOOLS, servePrivateTools } = await import("@librarian/okf-mcp");
      server = await servePrivateTools();
      return { worker: await harness.start({ socket: server.socket, tools: PRIVATE_TOOLS, signal }), server, release };
    } catch (error) {
      server?.close();
      release();
      throw error;
    }
  }

  private async takeSpare(harness: Harness): Promise<ReadyWorker | undefined> {
    if (this.spare?.identity !== JSON.stringify(harness.identity())) this.dropSpare();
    const spare = this.spare;
    this.spare = undefined;
    clearTimeout(spare?.timer);
    return spare?.ready;
  }

  private dropSpare(): void {
    if (!this.spare) return;
    clearTimeout(this.spare.timer);
    void this.track(this.spare.ready.then((ready) => ready && stopWorker(ready)));
    this.spare = undefined;
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.pending.delete(work);
    this.pending.add(work);
    work.then(forget, forget);
    return work;
  }
}

/** Runs the turn until the model answers in plain text or calls `finish`. Each other tool call is added to `steps`. */
async function promptWorker(
  { worker, server }: ReadyWorker,
  prompt: string,
  run: Run,
  steps: Step[],
  timeoutMs: number,
): Promise<Turn> {
  // A harness may reject a call for its arguments, and then the server never hears of that failure.
  let callsUnheard = 0;
  let warned = false;
  const checkFinish: RunRules["checkFinish"] = async (filed) => {
    if (callsUnheard > 0 && !warned) {
      warned = true;
      throw new UserError("Not finished: another call has not run. Mend what is still undone, then finish again.");
    }
    await run.rules?.checkFinish?.(filed);
  };
  server.attach({
    draft: run.draft,
    rules: { ...run.rules, checkFinish },
    onFinish: (reply) => worker.finish(reply),
    onStep(step) {
      if (step.tool !== "finish") callsUnheard--;
      steps.push(step);
      run.onStep?.(step);
      run.onProgress?.(notationOf([step]));
    },
  });
  const onEvent = (event: WorkerEvent): void => {
    if (event.type === "tool-start" && event.name !== "finish") callsUnheard++;
    run.onEvent?.(event);
  };
  const turn = await worker.prompt(prompt, { signal: run.signal, timeoutMs, onEvent });
  await server.detach();
  return turn;
}

async function stopWorker({ worker, server, release }: ReadyWorker): Promise<void> {
  await server.detach();
  await worker.close();
  server.close();
  release();
}
