/** How a caller waits for slow work. */
export interface Waiting {
  /** When to stop waiting, in epoch milliseconds. Without it the caller waits until the work ends. */
  deadline?: number;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

/** What a job's work is given. */
export interface Job {
  signal: AbortSignal;
  onProgress: (message: string) => void;
}

/**
 * - `shared`: calls with the same key wait for one run. Its result is kept for a caller who ran out of time. It is
 *   aborted when its only caller cancels, unless an earlier caller may still come back.
 * - `exclusive`: like `shared`, but a call joins only a run whose caller ran out of time. Two calls at once run twice,
 *   as work with side effects must.
 * - `background`: calls with the same key wait for one run. No caller can cancel it, and its result is not kept.
 */
export type JobMode = "shared" | "exclusive" | "background";

interface Entry {
  key: string;
  result: Promise<unknown>;
  abort: AbortController;
  callers: Set<Waiting>;
  running: boolean;
  /** A caller ran out of time, and may come back for the result. */
  callerMayReturn: boolean;
  expiry?: Timer;
}

/** Work that may outlast the call that started it. The same call again waits for it, or collects its result. */
export class Jobs {
  private readonly entries = new Set<Entry>();
  private closed = false;

  /** `keepMs` is how long a finished job's result waits to be collected. */
  constructor(private readonly keepMs = 10 * 60_000) {}

  get running(): number {
    return [...this.entries].filter((entry) => entry.running).length;
  }

  isRunning(key: string): boolean {
    return this.entries.values().some((entry) => entry.key === key && entry.running);
  }

  /**
   * Starts or joins the job with this key. Returns its result, or undefined if the caller's deadline passes or the
   * caller cancels first. `work` must therefore not resolve to undefined.
   */
  async join<T>(key: string, waiting: Waiting, mode: JobMode, work: (job: Job) => Promise<T>): Promise<T | undefined> {
    const entry = this.findJoinable(key, mode) ?? this.start(key, mode, work);
    entry.callers.add(waiting);
    try {
      const result = await within(entry.result as Promise<T>, waiting);
      if (result !== undefined) this.forget(entry);
      else if (!waiting.signal?.aborted) entry.callerMayReturn = true;
      else if (mode !== "background" && !entry.callerMayReturn && entry.callers.size === 1) this.cancel(entry);
      return result;
    } catch (error) {
      this.forget(entry);
      throw error;
    } finally {
      entry.callers.delete(waiting);
    }
  }

  /** Resolves when no job is running. */
  async idle(): Promise<void> {
    while (this.running > 0) await Promise.allSettled([...this.entries].map((entry) => entry.result));
  }

  /** Aborts every job, including any started later, and resolves when they have ended. */
  cancelAll(): Promise<void> {
    this.closed = true;
    for (const entry of this.entries) entry.abort.abort();
    return this.idle();
  }

  private findJoinable(key: string, mode: JobMode): Entry | undefined {
    const isUnattended = (entry: Entry): boolean => entry.callerMayReturn && entry.callers.size === 0;
    return this.entries.values().find((entry) => entry.key === key && (mode !== "exclusive" || isUnattended(entry)));
  }

  private start(key: string, mode: JobMode, work: (job: Job) => Promise<unknown>): Entry {
    const abort = new AbortController();
    if (this.closed) abort.abort();
    const callers = new Set<Waiting>();
    const onProgress = (message: string): void => {
      for (const caller of callers) caller.onProgress?.(message);
    };
    const result = Promise.resolve()
      .then(() => work({ signal: abort.signal, onProgress }))
      .finally(() => {
        entry.running = false;
        if (mode === "background") this.forget(entry);
        else entry.expiry = setTimeout(() => this.forget(entry), this.keepMs).unref();
      });
    result.catch(() => {});
    const entry: Entry = { key, result, abort, callers, running: true, callerMayReturn: false };
    this.entries.add(entry);
    return entry;
  }

  private cancel(entry: Entry): void {
    entry.abort.abort();
    entry.result.finally(() => this.forget(entry)).catch(() => {});
  }

  private forget(entry: Entry): void {
    clearTimeout(entry.expiry);
    this.entries.delete(entry);
  }
}

/** Waits for at most `ms` from now, or without a limit if it is undefined. */
export function forAtMost(ms: number | undefined): Waiting {
  return { deadline: ms === undefined ? undefined : Date.now() + ms };
}

/** The result of `work`, or undefined once the deadline passes or the caller cancels. The work is not stopped. */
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

/** Keeps this process running until `work` settles. Without it, a process exits that waits only for what is unreferenced. */
export async function keepingAlive<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => {}, 60_000);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}
