import { rmSync } from "node:fs";
import { sha256 } from "@librarian/base/hash";
import { type Release, tryLock } from "@librarian/base/lock";
import { type Concept, type KnowledgeBase, stateFolder } from "@librarian/bundle";
import { pendingProposal } from "@librarian/bundle/proposals";
import { conceptAt } from "../query/citations.ts";

/** Inbox notes that no other run, in any process, may file until `release` is called. */
export interface Claim {
  notes: Concept[];
  release: Release;
}

/** Claims the first `limit` of these notes that are neither claimed nor part of a pending proposal. */
export function claimNotes(kb: KnowledgeBase, paths: string[], limit: number): Claim {
  const held: { note: Concept; release: Release }[] = [];
  for (const path of paths) {
    if (held.length === limit) break;
    const file = `${stateFolder(kb.root, "claims")}/${sha256(path).slice(0, 24)}`;
    const unlock = tryLock(file);
    if (!unlock) continue;
    const release = (): void => {
      // While the note exists, removing its lock file would let two runs each lock a file of that name.
      if (!conceptAt(kb, path)) rmSync(file, { force: true });
      unlock();
    };
    const note = conceptAt(kb, path);
    // Check the proposal after taking the lock: a dream stores its proposal before it releases its notes.
    if (note && !pendingProposal(kb.root, path)) held.push({ note, release });
    else release();
  }
  return {
    notes: held.map(({ note }) => note),
    release() {
      for (const { release } of held.splice(0)) release();
    },
  };
}
