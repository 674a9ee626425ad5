import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@librarian/base/errors";
import { excerpt } from "./failure.ts";
import { readLines } from "./lines.ts";
import { type Command, type Env, HarnessError } from "./types.ts";

export interface Launch extends Command {
  env: Env;
}

/** A harness process, in an empty folder of its own, that speaks one JSON object a line. */
export interface Child {
  folder: string;
  /** Sets the one receiver of frames. If it throws, every wait fails with that error. */
  listen<Frame>(receive: (frame: Frame) => void): void;
  send(frame: object): void;
  /** Tries `probe` now and after each frame, until it gives a value. Rejects if the process ends or `signal` aborts. */
  until<T>(probe: () => T | undefined, signal: AbortSignal): Promise<T>;
  /** Closes stdin, then sends SIGTERM, then SIGKILL, each after a wait. */
  stop(): Promise<void>;
  /** Resolves when the process has ended and its folder is gone. */
  exited: Promise<void>;
}

const EXIT_WAIT_MS = 3000;
const TERM_WAIT_MS = 2000;
const DRAIN_WAIT_MS = 250;
const STDERR_CHARS = 4000;

/**
 * A killed parent can run no code, and a hung harness does not notice that its stdin has closed. So a shell waits on a
 * pipe from the parent, and ends the harness's process group if that pipe closes without a line.
 */
const WATCHDOG = `
read -r released && exit
for signal in 0 0 TERM 0 KILL; do
  kill -s $signal -- "-$1" || break
  sleep 1
done
rm -rf -- "$2"`;

/** Starts the harness called `name`. A launch that fails either throws or shows as an error from `until`. */
export function spawnChild(name: string, launch: Launch): Child {
  const { harness, folder } = spawnInNewFolder(name, launch);
  const release = harness.pid ? watch(harness.pid, folder) : undefined;
  const waits = new Set<() => void>();
  let receive: (frame: never) => void = () => {};
  let failure: unknown;
  let stderr = "";

  function settleWaits(error?: unknown): void {
    failure ??= error;
    for (const check of waits) check();
  }

  function signalGroup(signal: NodeJS.Signals): void {
    try {
      if (harness.pid) process.kill(-harness.pid, signal);
    } catch {
      // The group is already empty.
    }
  }

  // A write to a process that has ended fails, and its exit says more than that error does.
  harness.stdin?.on("error", () => {});
  harness.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_CHARS);
  });
  const read = readLines((line) => {
    const frame = parseFrame(line);
    if (frame) receive(frame as never);
    settleWaits();
  });
  harness.stdout?.setEncoding("utf8").on("data", (text: string) => {
    try {
      if (!failure) read(text);
    } catch (error) {
      settleWaits(error);
    }
  });

  const drained = new Promise((resolve) => harness.once("close", resolve));
  const ended = new Promise<string>((resolve) => {
    harness.once("error", (error) => resolve(`could not be started (${error.message})`));
    harness.once("exit", (code, signal) => resolve(`ended early (${signal ?? `exit code ${code}`})`));
  });
  const exited = ended.then(async (how) => {
    signalGroup("SIGKILL");
    // Its last words may still be in the pipes, which a grandchild can hold open for ever.
    await within(DRAIN_WAIT_MS, drained);
    for (const pipe of [harness.stdin, harness.stdout, harness.stderr]) pipe?.destroy();
    const said = stderr.trim() && ` It said: ${excerpt(stderr, "end")}`;
    settleWaits(new HarnessError("crashed", `${name} ${how}. Check that it runs by itself.${said}`));
    await rm(folder, { recursive: true, force: true }).catch(() => {});
    release?.();
  });

  async function stop(): Promise<void> {
    harness.stdin?.end();
    if (!(await within(EXIT_WAIT_MS, ended))) signalGroup("SIGTERM");
    if (!(await within(TERM_WAIT_MS, ended))) signalGroup("SIGKILL");
    await exited;
  }

  function until<T>(probe: () => T | undefined, signal: AbortSignal): Promise<T> {
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const check = () => {
      const value = probe();
      if (signal.aborted) reject(signal.reason);
      else if (value !== undefined) resolve(value);
      else if (failure) reject(failure);
    };
    waits.add(check);
    signal.addEventListener("abort", check);
    check();
    return promise.finally(() => {
      waits.delete(check);
      signal.removeEventListener("abort", check);
    });
  }

  return {
    folder,
    exited,
    stop,
    until,
    listen(receiver) {
      receive = receiver;
    },
    send(frame) {
      if (harness.stdin?.writable) harness.stdin.write(`${JSON.stringify(frame)}\n`);
    },
  };
}

/** The process leads a group of its own, so that one signal reaches all of it and a terminal's Ctrl-C reaches none. */
function spawnInNewFolder(name: string, { command, args, env }: Launch): { harness: ChildProcess; folder: string } {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "librarian-worker-"));
    return { folder, harness: spawn(command, args, { cwd: folder, env: { ...env, PWD: folder }, detached: true }) };
  } catch (error) {
    if (folder) rmdirSync(folder);
    const remedy = folder ? "Check that it runs by itself" : "Set TMPDIR to a folder that you can write";
    throw new HarnessError("crashed", `${name} could not be started (${messageOf(error)}). ${remedy}.`);
  }
}

/** Starts the watchdog, and returns the function that dismisses it. */
function watch(group: number, folder: string): () => void {
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "librarian-watchdog", String(group), folder], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  watchdog.on("error", () => {});
  watchdog.stdin?.on("error", () => {});
  return () => watchdog.stdin?.end("\n");
}

/** A launcher or a plugin may print to stdout, so a line that is no JSON object is skipped. */
function parseFrame(line: string): object | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether `promise` resolves in time. */
async function within(ms: number, promise: Promise<unknown>): Promise<boolean> {
  const timer = new AbortController();
  try {
    return await Promise.race([promise.then(() => true), sleep(ms, false, { signal: timer.signal })]);
  } finally {
    timer.abort();
  }
}
