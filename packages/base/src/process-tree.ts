import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const GRACE_MS = 500;

/**
 * Ties a child that leads its own process group to this process, and returns the function that ends the child and all
 * that it started. A shell waits on a pipe from us and then kills the group, so that happens even if we are killed.
 */
export function superviseTree(child: ChildProcess, pid: number): () => Promise<void> {
  const exited = new Promise((resolve) => child.once("exit", resolve));
  const watchdog = spawn("/bin/sh", ["-c", 'read -r _; kill -s KILL -- "-$0"', String(pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    env: {},
  });
  const watchdogExited = once(watchdog, "exit").catch(() => {});
  const exitOrGrace = () => Promise.race([exited, sleep(GRACE_MS, undefined, { ref: false })]);

  return async () => {
    const running = child.exitCode === null && child.signalCode === null;
    const strays = running ? await descendantsOutsideGroup(pid) : [];
    // A closed input, then SIGTERM, let `docker run` and its like clean up what no signal of ours can reach.
    child.stdin?.end();
    await exitOrGrace();
    for (const target of [-pid, ...strays]) signal(target, "SIGTERM");
    await exitOrGrace();
    for (const target of [-pid, ...strays]) signal(target, "SIGKILL");
    watchdog.kill("SIGKILL");
    await Promise.all([exitOrGrace(), watchdogExited]);
    for (const pipe of [child.stdin, child.stdout, child.stderr, watchdog.stdin]) pipe?.destroy();
  };
}

/** Descendants that began a process group of their own, as a browser does. Without `ps`, none are found. */
async function descendantsOutsideGroup(root: number): Promise<number[]> {
  const table = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid=,pgid="], {
    env: { PATH: "/bin:/usr/bin" },
    timeout: 2_000,
  }).catch(() => ({ stdout: "" }));
  const rows = table.stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  const strays: number[] = [];
  for (const member of family) {
    for (const [pid, parent, group] of rows) {
      if (parent !== member || !pid) continue;
      family.add(pid);
      if (group !== root) strays.push(pid);
    }
  }
  return strays;
}

function signal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch {
    // It has already gone.
  }
}
