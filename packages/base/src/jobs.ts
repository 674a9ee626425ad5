import type { Waiting } from "../../memory/src/types.ts";

/** How long the outcome of a job waits for a caller who was told to come back. */
const KEPT_MS = 10 * 60_000;

/** What a job's work is given. */
export interface Job {
  signal: AbortSignal;
  onProgress: (message: string) => void;
}

interface Entry {
  outcome: Promise<unknown>;
  abort: AbortController;
  listeners: Set<Waiting>;
  running: boolean;
  /** A caller has left without the outcome, and may come back for it. */
  awaited: boolean;
}

/** Work that may outlast the call that began it. The same call again joins it, or collects its outcome. */
export class Jobs {
  private readonly entries = new Map<string, Entry>();
  private closed = false;

  get running(): number {
    return [...this.entries.values()].filter((entry) => entry.running).length;
  }

  isRunning(key: string): boolean {
    return this.entries.get(key)?.running ?? false;
  }

  /**
   * Starts or joins the job of this key, and waits for it no longer than the caller can. Undefined means that it goes
   * on. A `cancellable` job ends when its only caller cancels; its outcome is kept for a caller who ran out of time.
   */
  async join<T>(
    key: string,
    waiting: Waiting,
    cancellable: boolean,
    work: (job: Job) => Promise<T>,
  ): Promise<T | undefined> {
    const entry = this.entries.get(key) ?? this.start(key, cancellable, work);
    entry.listeners.add(waiting);
    try {
      const outcome = await within(entry.outcome as Promise<T>, waiting);
      if (outcome !== undefined) this.forget(key, entry);
      else if (!waiting.signal?.aborted) entry.awaited = true;
      else if (cancellable && !entry.awaited && entry.listeners.size === 1) {
        entry.abort.abort();
        entry.outcome.finally(() => this.forget(key, entry)).catch(() => {});
      }
      return outcome;
    } catch (error) {
      this.forget(key, entry);
      throw error;
    } finally {
      entry.listeners.delete(waiting);
    }
  }

  /** Resolves when no job is running. */
  async idle(): Promise<void> {
    while (this.running > 0) await Promise.allSettled([...this.entries.values()].map((entry) => entry.outcome));
  }

  cancelAll(): Promise<void> {
    this.closed = true;
    for (const entry of this.entries.values()) entry.abort.abort();
    return this.idle();
  }

  private start(key: string, keepOutcome: boolean, work: (job: Job) => Promise<unknown>): Entry {
    const [abort, listeners] = [new AbortController(), new Set<Waiting>()];
    if (this.closed) abort.abort();
    const onProgress = (message: string): void => {
      for (const listener of listeners) listener.onProgress?.(message);
    };
    const outcome = Promise.resolve()
      .then(() => work({ signal: abort.signal, onProgress }))
      .finally(() => {
        entry.running = false;
        if (keepOutcome) setTimeout(() => this.forget(key, entry), KEPT_MS).unref();
        else this.forget(key, entry);
      });
    outcome.catch(() => {});
    const entry: Entry = { outcome, abort, listeners, running: true, awaited: false };
    this.entries.set(key, entry);
    return entry;
  }

  private forget(key: string, entry: Entry): void {
    if (this.entries.get(key) === entry) this.entries.delete(key);
  }
}

/** The outcome of `work`, or undefined once the caller's time is up or the caller has cancelled. */
export async function within<T>(work: Promise<T>, { deadline, signal }: Waiting): Promise<T | undefined> {
  const { promise: timeUp, resolve } = Promise.withResolvers<undefined>();
  const giveUp = (): void => resolve(undefined);
  const timer = deadline === undefined ? undefined : setTimeout(giveUp, Math.max(0, deadline - Date.now()));
  if (signal?.aborted) giveUp();
  signal?.addEventListener("abort", giveUp);
  try {
    return await Promise.race([work, timeUp]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
  }
}
