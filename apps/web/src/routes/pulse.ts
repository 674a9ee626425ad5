import { statSync } from "node:fs";
import { type KnowledgeBase, STATE } from "@librarian/bundle";
import type { Pulse } from "./wire.ts";

/** Returns the way to read the stamps. They go by the files, so they also show what other processes have done. */
export function watchPulse(kb: KnowledgeBase, activityFile: string): () => Pulse {
  // Starting from the time, a count is not repeated after a restart.
  let changes = Date.now();
  kb.onChange(() => changes++);
  return () => ({
    bundle: `${changes} ${stampOf(kb.root)} ${stampOf(`${kb.root}/log.md`)}`,
    dreams: `${changes} ${stampOf(`${kb.root}${STATE}/dream-proposals`)}`,
    traces: stampOf(`${kb.root}/.traces`),
    activity: stampOf(activityFile),
  });
}

function stampOf(path: string): string {
  try {
    const { size, mtimeMs } = statSync(path);
    return `${size}:${mtimeMs}`;
  } catch {
    return "none";
  }
}
