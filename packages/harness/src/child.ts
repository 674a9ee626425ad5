import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@librarian/base/errors";
import { superviseTree } from "@librarian/base/process-tree";
import { excerpt } from "./excerpt.ts";
import { readLines } from "./lines.ts";
import { type Command, type Env, HarnessError } from "./types.ts";

export interface Launch extends Command {
  env: Env;
  /**
   * Prepares an empty private folder for whatever the harness writes, and returns the variables that send it there.
   * The folder is deleted when the process ends, even if Librarian is killed.
   */
  redirect?(scratch: string): Env;
}

/** A harness process, in an empty folder of its own, that speaks one JSON object a line. */
export interface Child {
  cwd: string;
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

/** How the name of each run's temporary folder begins. The harness starts in `work` inside it. */
export const RUN_FOLDER_PREFIX = "librarian-worker-";

const EXIT_WAIT_MS = 3000;
const TERM_WAIT_MS = 2000;
const STDERR_CHARS = 4000;

/** Starts the harness called `name`. A launch that fails either throws or shows as an error from `until`. */
export function spawnChild(name: string, launch: Launch): Child {
  const { harness, folder, cwd } = spawnInNewFolder(name, launch);
  const endTree = superviseTree(harness, { exitWaitMs: EXIT_WAIT_MS, termWaitMs: TERM_WAIT_MS, folder });
  const waits = new Set<() => void>();
  let receive: (frame: never) => void = () => {};
  let failure: unknown;
  let stderr = "";

  function settleWaits(error?: unknown): void {
    failure ??= error;
    for (const check of waits) check();
  }

  // A write fails if the process has ended. The exit is reported below, so this error is ignored.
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

  const ended = new Promise<string>((resolve) => {
    harness.once("error", (error) => resolve(`could not be started (${error.message})`));
    harness.once("exit", (code, signal) => resolve(`ended early (${signal ?? `exit code ${code}`})`));
  });
  const exited = ended.then(async (how) => {
    await endTree();
    const said = stderr.trim() && ` It said: ${excerpt(stderr, "end")}`;
    settleWaits(new HarnessError("crashed", `${name} ${how}. Check that it runs by itself.${said}`));
  });

  async function stop(): Promise<void> {
    await endTree();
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
    cwd,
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
function spawnInNewFolder(name: string, launch: Launch): { harness: ChildProcess; folder: string; cwd: string } {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), RUN_FOLDER_PREFIX));
    const cwd = join(folder, "work");
    const scratch = join(folder, "scratch");
    for (const path of [cwd, scratch]) mkdirSync(path, { mode: 0o700 });
    const env = { ...launch.env, ...launch.redirect?.(scratch), PWD: cwd };
    return { folder, cwd, harness: spawn(launch.command, launch.args, { cwd, env, detached: true }) };
  } catch (error) {
    if (folder) rmSync(folder, { recursive: true, force: true });
    const remedy = folder ? "Check that it runs by itself" : "Set TMPDIR to a folder that you can write";
    throw new HarnessError("crashed", `${name} could not be started (${messageOf(error)}). ${remedy}.`);
  }
}

/** A launcher or a plugin may print to stdout, so a line that is no JSON object is skipped. */
function parseFrame(line: string): object | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
