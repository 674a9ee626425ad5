import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { signatureOf } from "@librarian/base/files";
import type { Adapter, Session } from "./adapter.ts";
import { BACKENDS, type Backend, type HarnessOptions } from "./backends.ts";
import { type Child, type Launch, spawnChild } from "./child.ts";
import { loadAdapter } from "./load.ts";
import { insideWorker } from "./locate.ts";
import { writeProfile } from "./profile/files.ts";
import { escapePrompt } from "./quote.ts";
import type { Identity, StartOptions, Worker } from "./types.ts";
import { HarnessError } from "./types.ts";

const START_TIMEOUT_MS = 90_000;
const TURN_TIMEOUT_MS = 600_000;
/** How long a finished turn waits for the harness to report its usage. */
const USAGE_WAIT_MS = 1500;

export interface Harness {
  backend: Backend;
  /** Follows the settings on disk, and costs a few `stat` calls while they stay the same. Never throws. */
  identity(): Identity;
  /** Launches a worker, and resolves once its tools are known to be exactly `tools`. */
  start(options: StartOptions): Promise<Worker>;
}

/** Starts workers of the user's harness. Nothing is loaded or read before the first start. */
export function createLauncher(options: HarnessOptions): Pick<Harness, "start"> {
  return { start: async (start) => startWorker(await loadAdapter(options), options, start) };
}

/** Like `createLauncher`, but loads the backend's code now, which `identity` needs. */
export async function loadHarness(options: HarnessOptions): Promise<Harness> {
  const adapter = await loadAdapter(options);
  let cached: { stamp: string; identity: Identity } | undefined;
  return {
    backend: options.backend,
    start: (start) => startWorker(adapter, options, start),
    identity() {
      try {
        const stamp = modelFilesStamp(adapter);
        if (cached?.stamp !== stamp) cached = { stamp, identity: adapter.plan().identity };
        return cached.identity;
      } catch {
        // `start` reports what is wrong with the profile.
        return { model: "", provider: "" };
      }
    },
  };
}

/** Changes whenever a file that can name the worker's model does. Parsing them for every query would be slow. */
function modelFilesStamp(adapter: Adapter): string {
  const stats = adapter.modelFiles().map((path) => statSync(path, { throwIfNoEntry: false }));
  return stats.map((stat) => signatureOf(stat)).join();
}

async function startWorker(
  adapter: Adapter,
  { backend, env }: HarnessOptions,
  { socket, tools, signal }: StartOptions,
): Promise<Worker> {
  if (insideWorker(env)) {
    throw new HarnessError("profile", "A worker cannot start another. Remove Librarian from the worker's profile.");
  }
  const { title, toolPrefix } = BACKENDS[backend];
  const children: Child[] = [];
  const spawn = (launch: Launch, relaySocket = socket) => {
    const run = { LIBRARIAN_RUN: relaySocket, LIBRARIAN_WORKER: "1" };
    const child = spawnChild(title, { ...launch, env: { ...launch.env, ...run } });
    children.push(child);
    return child;
  };
  const timeoutMessage = `${title} was not ready in ${START_TIMEOUT_MS / 1000} s. Check that it runs by itself.`;
  try {
    const session = await withDeadline(START_TIMEOUT_MS, timeoutMessage, signal, (signal) => {
      const { files, identity } = adapter.plan();
      writeProfile(files);
      adapter.eraseConversations?.();
      return adapter.open({ title, toolPrefix, identity, socket, tools, signal, spawn });
    });
    return createWorker(session, title);
  } catch (error) {
    await Promise.all(children.map((child) => child.stop()));
    throw error;
  }
}

function createWorker(session: Session, title: string): Worker {
  const closed = new AbortController();
  let closing: Promise<void> | undefined;
  let prompted = false;
  const finished = Promise.withResolvers<string>();

  function close(): Promise<void> {
    if (!closing) {
      session.interrupt();
      closing = session.child.stop();
      closed.abort();
    }
    return closing;
  }

  /** The model's answer, or the text given to `finish` if that comes first. */
  async function answerOf(turn: Promise<string>): Promise<string> {
    const first = await Promise.race([turn.then((answer) => ({ answer })), finished.promise]);
    if (typeof first !== "string") return first.answer;
    session.interrupt();
    await Promise.race([turn.catch(() => {}), sleep(USAGE_WAIT_MS, undefined, { ref: false })]);
    void close();
    return first;
  }

  return {
    close,
    exited: session.child.exited,
    finish(text) {
      finished.resolve(text);
      return session.child.exited;
    },
    async prompt(text, { signal, timeoutMs = TURN_TIMEOUT_MS, onEvent = () => {} } = {}) {
      if (prompted) throw new Error("A worker takes one prompt.");
      prompted = true;
      const timeoutMessage = `The ${title} worker did not finish in ${timeoutMs / 1000} s. Ask for less, or choose a faster model.`;
      const cancel = signal ? AbortSignal.any([signal, closed.signal]) : closed.signal;
      try {
        const answer = await withDeadline(timeoutMs, timeoutMessage, cancel, (signal) =>
          answerOf(session.turn(escapePrompt(text), (event) => signal.aborted || onEvent(event), signal)),
        );
        return { text: answer, ...session.totals() };
      } catch (error) {
        // The harness would go on calling the model, at the user's expense.
        void close();
        throw error;
      }
    },
  };
}

/** Runs `work` under a signal that aborts, with a `HarnessError` as its reason, at the deadline or on `cancel`. */
async function withDeadline<T>(
  ms: number,
  timeoutMessage: string,
  cancel: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const control = new AbortController();
  const onCancel = () => control.abort(new HarnessError("cancelled", "The worker was cancelled."));
  // A longer delay overflows and fires at once.
  const timer = setTimeout(() => control.abort(new HarnessError("timeout", timeoutMessage)), Math.min(ms, 2 ** 31 - 1));
  cancel?.addEventListener("abort", onCancel);
  try {
    if (cancel?.aborted) onCancel();
    control.signal.throwIfAborted();
    return await work(control.signal);
  } finally {
    clearTimeout(timer);
    cancel?.removeEventListener("abort", onCancel);
  }
}
