import { statSync } from "node:fs";
import { type KnowledgeBase, STATE } from "@librarian/bundle";
import type { ChangeStamps } from "./api-types.ts";

/** Returns a function that gives a stamp for each kind of file. A stamp changes when any process changes those files. */
export function watchChangeStamps(kb: KnowledgeBase, activityFile: string): () => ChangeStamps {
  // The count starts at the current time, so that it does not repeat after a restart.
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
