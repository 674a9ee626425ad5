import { statSync } from "node:fs";
import { join } from "node:path";
import type { Adapter, Session } from "./adapter.ts";
import { type Child, type Launch, spawnChild } from "./child.ts";
import { hermesAdapter } from "./hermes/adapter.ts";
import { insideWorker, profileFolders } from "./locate.ts";
import { ompAdapter } from "./omp/adapter.ts";
import { writeProfile } from "./profile/files.ts";
import { inertPrompt } from "./quote.ts";
import type { Harness, HarnessOptions, Identity, ProfileFile, StartOptions, Worker } from "./types.ts";
import { type Env, HarnessError } from "./types.ts";

const START_TIMEOUT_MS = 90_000;
const TURN_TIMEOUT_MS = 600_000;
/** Librarian's own credentials, which no worker gets. */
const TOKENS = ["AUTH_TOKEN", "MCP_TOKEN"];

/** The user's harness, as a source of isolated workers. Nothing is read or started until it is used. */
export function createHarness(options: HarnessOptions): Harness {
  const adapter = adapterFor(options);
  let known: { stamp: string; identity: Identity } | undefined;
  return {
    backend: options.backend,
    start: (start) => startWorker(adapter, options.env, start),
    identity() {
      try {
        const stamp = settingsStamp(options);
        if (known?.stamp !== stamp) known = { stamp, identity: adapter.profile().identity };
        return known.identity;
      } catch {
        // `start` reports what is wrong with the profile.
        return { model: "", provider: "" };
      }
    },
  };
}

/** The worker profile's files as they should be. Reads the profiles and writes nothing. */
export function workerProfileFiles(options: HarnessOptions): ProfileFile[] {
  return adapterFor(options).profile().files;
}

/** Brings the worker profile up to date, and returns the paths that had to change. */
export function ensureWorkerProfile(options: HarnessOptions): string[] {
  return writeProfile(workerProfileFiles(options));
}

/** How the user logs the worker profile in or chooses its model, as the rest of a sentence that starts "To log in,". */
export function workerLogin(options: HarnessOptions): string {
  return adapterFor(options).login();
}

/** Changes whenever a file that can name the worker's model does. Parsing them for every query would be slow. */
function settingsStamp(options: HarnessOptions): string {
  const { active, worker } = profileFolders(options.backend, options);
  const paths = [active, worker].flatMap((folder) => [join(folder, "config.yaml"), join(folder, "config.yml")]);
  const stats = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return stats.map((file) => `${file?.ino} ${file?.size} ${file?.ctimeMs}`).join();
}

function adapterFor(options: HarnessOptions): Adapter {
  // Hermes hands its servers the literal `${NAME}` for a variable that it was told to pass on but does not have.
  const passed = ([name, value]: [string, unknown]) => !TOKENS.includes(name) && value !== `\${${name}}`;
  const env = Object.fromEntries(Object.entries(options.env).filter(passed));
  return (options.backend === "hermes" ? hermesAdapter : ompAdapter)({ ...options, env });
}

async function startWorker(adapter: Adapter, env: Env, { socket, tools, signal }: StartOptions): Promise<Worker> {
  if (insideWorker(env)) {
    throw new HarnessError("profile", "A worker cannot start another. Remove Librarian from the worker's profile.");
  }
  const children: Child[] = [];
  const spawn = (launch: Launch) => {
    const run = { LIBRARIAN_RUN: socket, LIBRARIAN_WORKER: "1" };
    const child = spawnChild(adapter.name, { ...launch, env: { ...launch.env, ...run } });
    children.push(child);
    return child;
  };
  const late = `${adapter.name} was not ready in ${START_TIMEOUT_MS / 1000} s. Check that it runs by itself.`;
  try {
    const session = await withDeadline(START_TIMEOUT_MS, late, signal, (signal) => {
      const { files, identity } = adapter.profile();
      writeProfile(files);
      return adapter.open({ identity, tools, signal, spawn });
    });
    return workerOver(session, adapter.name);
  } catch (error) {
    await Promise.all(children.map((child) => child.stop()));
    throw error;
  }
}

function workerOver(session: Session, name: string): Worker {
  const closed = new AbortController();
  let closing: Promise<void> | undefined;
  let prompted = false;

  function close(): Promise<void> {
    if (!closing) {
      session.leave();
      closing = session.child.stop();
      closed.abort();
    }
    return closing;
  }

  return {
    close,
    exited: session.child.exited,
    async prompt(text, { signal, timeoutMs = TURN_TIMEOUT_MS, onEvent = () => {} } = {}) {
      if (prompted) throw new Error("A worker takes one prompt.");
      prompted = true;
      const late = `The ${name} worker did not finish in ${timeoutMs / 1000} s. Ask for less, or choose a faster model.`;
      const cancel = signal ? AbortSignal.any([signal, closed.signal]) : closed.signal;
      try {
        return await withDeadline(timeoutMs, late, cancel, (signal) =>
          session.turn(inertPrompt(text), (event) => signal.aborted || onEvent(event), signal),
        );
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
  late: string,
  cancel: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const control = new AbortController();
  const onCancel = () => control.abort(new HarnessError("cancelled", "The worker was cancelled."));
  // A longer delay overflows and fires at once.
  const timer = setTimeout(() => control.abort(new HarnessError("timeout", late)), Math.min(ms, 2 ** 31 - 1));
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
