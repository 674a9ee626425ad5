import { type ChildProcess, spawn } from "node:child_process";
import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

export interface TreeOptions {
  /** How long the child has to exit after its stdin is closed, and then after SIGTERM. */
  exitWaitMs: number;
  termWaitMs: number;
  /** Also end the descendants that have started a process group of their own, as a browser does. */
  otherGroups?: boolean;
  /** A scratch folder to remove once the processes have ended. */
  folder?: string;
}

/** How long to go on reading after the child's exit. A grandchild can hold the pipes open for ever. */
const DRAIN_WAIT_MS = 250;

/**
 * Waits until its stdin closes, which happens only if this process dies. It then ends the process group `$1`,
 * pausing `$2` seconds at each step (signal 0 only asks whether the group is alive), and removes the folder `$3`.
 */
const WATCHDOG = `
read -r _
for signal in 0 0 TERM 0 KILL; do
  kill -s $signal -- "-$1" || break
  sleep "$2"
done
[ -z "$3" ] || rm -rf -- "$3"`;

/**
 * Returns the function that ends `child` and all that it started. Call this right after spawning with `detached: true`,
 * and call the result even if the child exits by itself. It never rejects, and may be called again.
 * If this process is killed first, a watchdog shell ends the child's process group.
 */
export function superviseTree(child: ChildProcess, options: TreeOptions): () => Promise<void> {
  const { pid } = child;
  const exited = new Promise((resolve) => child.once("exit", resolve));
  const drained = new Promise((resolve) => child.once("close", resolve));
  const stopWatchdog = pid === undefined ? undefined : startWatchdog(pid, options);

  async function endProcesses(group: number): Promise<void> {
    const running = child.exitCode === null && child.signalCode === null;
    const outside = running && options.otherGroups ? await descendantsOutsideGroup(group) : [];
    const targets = [-group, ...outside];
    // A closed input, then SIGTERM, let a program such as `docker run` clean up what our signals cannot reach.
    child.stdin?.end();
    await waitAtMost(options.exitWaitMs, exited);
    for (const target of targets) signal(target, "SIGTERM");
    await waitAtMost(options.termWaitMs, exited);
    for (const target of targets) signal(target, "SIGKILL");
    await waitAtMost(options.termWaitMs, exited);
    await waitAtMost(DRAIN_WAIT_MS, drained);
  }

  async function end(): Promise<void> {
    if (pid !== undefined) await endProcesses(pid);
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe?.destroy();
    if (options.folder) await rm(options.folder, { recursive: true, force: true }).catch(() => {});
    await stopWatchdog?.();
  }

  let ending: Promise<void> | undefined;
  return () => {
    ending ??= end();
    return ending;
  };
}

/** Returns the function that stops the watchdog without letting it act. */
function startWatchdog(group: number, { termWaitMs, folder = "" }: TreeOptions): () => Promise<void> {
  const pauseSeconds = termWaitMs / 2 / 1000;
  const watchdog = spawn(
    "/bin/sh",
    ["-c", WATCHDOG, "librarian-watchdog", String(group), String(pauseSeconds), folder],
    {
      cwd: "/",
      env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    },
  );
  const gone = new Promise((resolve) => watchdog.once("exit", resolve).on("error", resolve));
  return async () => {
    watchdog.kill("SIGKILL");
    await gone;
    watchdog.stdin?.destroy();
  };
}

function waitAtMost(ms: number, promise: Promise<unknown>): Promise<unknown> {
  return Promise.race([promise, sleep(ms, undefined, { ref: false })]);
}

/** Descendants that began a process group of their own. Without `ps`, none are found. */
async function descendantsOutsideGroup(root: number): Promise<number[]> {
  const table = await processTable().catch(() => "");
  const rows = table.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  const outside: number[] = [];
  for (const member of family) {
    for (const [pid, parent, group] of rows) {
      if (parent !== member || !pid) continue;
      family.add(pid);
      if (group !== root) outside.push(pid);
    }
  }
  return outside;
}

/** A line for each process, with its id, its parent's id and its group's id. */
async function processTable(): Promise<string> {
  const { execa } = await import("execa");
  const options = { env: { PATH: "/bin:/usr/bin" }, extendEnv: false, cwd: "/", timeout: 2_000 };
  const { stdout } = await execa("ps", ["-A", "-o", "pid=,ppid=,pgid="], options);
  return stdout;
}

function signal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch {
    // It has already gone.
  }
}
