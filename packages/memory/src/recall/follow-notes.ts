import { existsSync } from "node:fs";
import { type KnowledgeBase, successorsOf } from "@librarian/bundle";
import { isRepoPath } from "@librarian/bundle/read-only";
import { moveCounts, noteUsage } from "./usage-log.ts";

/** Hands the counts of notes that were moved or filed to the concepts that hold them now. Call it before showing counts. */
export function followNotes(kb: KnowledgeBase): void {
  const gone = noteUsage(kb.root).filter(({ path }) => !isRepoPath(path) && !existsSync(kb.root + path));
  for (const { path } of gone) {
    try {
      const successors = successorsOf(kb, path);
      if (successors.length > 0) moveCounts(kb.root, path, successors);
    } catch {
      // The counts stay where they are until the next time, and a page or a status does not fail for them.
    }
  }
}
