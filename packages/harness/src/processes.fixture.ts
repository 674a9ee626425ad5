import { eventually } from "../../../test/support/scratch.ts";

function living() {
  const table = Bun.spawnSync(["ps", "-A", "-o", "pid=,ppid=,stat=,comm="]).stdout.toString();
  return Array.from(table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/gm))
    .filter(([, , , state, name]) => !state.startsWith("Z") && !/(^|\/)ps$/.test(name))
    .map(([, pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

/** The ids of every process below `pid`, in whatever process group. */
export function descendants(pid = process.pid, table = living()) {
  return table.filter(({ parent }) => parent === pid).flatMap((child) => [child.pid, ...descendants(child.pid, table)]);
}

/** Call it before starting processes. The function that it returns lists those started since. */
export function trackProcesses() {
  const before = descendants();
  return () => descendants().filter((pid) => !before.includes(pid));
}

/** Resolves once all of these processes have ended. The test's timeout is the failure. */
export function allEnded(pids) {
  return eventually(async () => {
    await Bun.sleep(100);
    return living().every(({ pid }) => !pids.includes(pid));
  });
}
