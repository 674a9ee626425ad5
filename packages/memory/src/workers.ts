import { messageOf } from "@librarian/base/errors";
import type { Draft } from "@librarian/bundle";
import {
  createLimiter,
  type Harness,
  HarnessError,
  type Limiter,
  type Release,
  type Turn,
  type Worker,
  type WorkerEvent,
} from "@librarian/harness";
import type { PrivateServer, Step } from "@librarian/okf-mcp";
import { beginTrace, notationOf, type Trace } from "./trace.ts";
import type { MemoryOptions } from "./types.ts";

/** One deep call. */
export interface Run {
  /** For the trace: what sort of call this is, and what the caller said. */
  kind: string;
  input: string;
  /** All that the worker can reach. The caller commits it, or does not, after a good turn. */
  draft: Draft;
  /** Called once a worker is ready, so that what it quotes is fresh however long the queue was. */
  prompt: () => string | Promise<string>;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
  onStep?: (step: Step) => void;
  onEvent?: (event: WorkerEvent) => void;
}

/** A started worker, its private server and its place among the workers. */
interface Seat {
  worker: Worker;
  server: PrivateServer;
  release: Release;
}

export const NO_HARNESS = "No harness is set up. Install Hermes or OMP and run `librarian setup`.";

/** Runs deep calls on fresh workers, a few at a time, and may keep one unused worker ready for the next. */
export class Workers {
  private readonly limiter: Limiter;
  private readonly closing = new AbortController();
  private readonly pending = new Set<Promise<unknown>>();
  private spare?: { seat: Promise<Seat | undefined>; identity: string; timer: Timer };

  constructor(private readonly options: MemoryOptions) {
    this.limiter = createLimiter(options.maxWorkers);
  }

  /** Runs one turn and leaves its trace, good or bad. A failed turn throws, usually a `HarnessError`. */
  run(run: Run): Promise<{ turn: Turn; trace: Trace }> {
    return this.track(this.turn(run));
  }

  /** Starts the spare worker, if spares are on, there is none, and a place is free. */
  prepare(): void {
    const { harness, spareMs, insideWorker } = this.options;
    if (!harness || !spareMs || insideWorker || this.spare || this.closing.signal.aborted) return;
    const release = this.limiter.tryAcquire();
    if (!release) return;
    const seat = this.track(this.start(harness, release, this.closing.signal)).catch(() => undefined);
    const drop = (): void => {
      if (this.spare?.seat === seat) this.dropSpare();
    };
    this.spare = { seat, identity: JSON.stringify(harness.identity()), timer: setTimeout(drop, spareMs).unref() };
    void seat.then((ready) => ready?.worker.exited).then(drop);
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
    const endTrace = beginTrace(kb, harness, run.kind, run.input);
    const steps: Step[] = [];
    let given: string[] = [];
    let seat: Seat | undefined;
    let good = false;
    try {
      run.onProgress?.(`Starting a ${harness.backend} worker`);
      seat = (await this.takeSpare(harness)) ?? (await this.start(harness, await this.limiter.acquire(signal), signal));
      const prompt = await run.prompt();
      given = [...run.draft.seen];
      seat.server.attach(run.draft, (step) => {
        steps.push(step);
        run.onStep?.(step);
        run.onProgress?.(notationOf([step]));
      });
      run.onProgress?.("The worker is thinking");
      const turn = await seat.worker.prompt(prompt, { signal, timeoutMs, onEvent: run.onEvent });
      await seat.server.detach();
      good = true;
      const hot = run.kind === "query" && hotMs > 0 && turn.toolCalls + steps.length === 0;
      const { text: answer, usage, sessionId } = turn;
      return { turn, trace: endTrace({ given, steps, answer, usage, sessionId, layer: hot ? "hot" : "deep" }) };
    } catch (error) {
      endTrace({ given, steps, error: messageOf(error) });
      throw error;
    } finally {
      // A harness takes up to a second to exit, and the reply need not wait for that.
      if (seat) void this.track(dismiss(seat).then(() => good && this.prepare()));
    }
  }

  private async start(harness: Harness, release: Release, signal: AbortSignal): Promise<Seat> {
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

  private async takeSpare(harness: Harness): Promise<Seat | undefined> {
    if (this.spare?.identity !== JSON.stringify(harness.identity())) this.dropSpare();
    const spare = this.spare;
    this.spare = undefined;
    clearTimeout(spare?.timer);
    return spare?.seat;
  }

  private dropSpare(): void {
    if (!this.spare) return;
    clearTimeout(this.spare.timer);
    void this.track(this.spare.seat.then((seat) => seat && dismiss(seat)));
    this.spare = undefined;
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.pending.delete(work);
    this.pending.add(work);
    work.then(forget, forget);
    return work;
  }
}

async function dismiss({ worker, server, release }: Seat): Promise<void> {
  await server.detach();
  await worker.close();
  server.close();
  release();
}
