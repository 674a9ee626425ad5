import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { type Committed, ConflictError } from "../types.ts";
import { type ChangeRecord, changeHeaders, readRecord } from "./history.ts";
import { invert } from "./invert.ts";

/** Commits the inverse of a change. A capture and its filing are reversed together, whichever is named. */
export async function undo(kb: KnowledgeBase, id: string, actor: string): Promise<Committed> {
  const named = readRecord(kb.root, id);
  return kb.locked(async (commit) => {
    if (named.proposal) {
      throw new UserError(`Change ${id} belongs to proposal ${named.proposal}. Roll that back in the web UI.`);
    }
    const records = recordsToUndo(kb.root, named);
    const last = records.at(-1) ?? named;
    const edits = invert(records.flatMap((record) => record.edits));
    try {
      return await commit({ actor, summary: `Undo: ${last.summary}`, undoes: last.id, edits }, { indexes: true });
    } catch (error) {
      if (!(error instanceof ConflictError)) throw error;
      const [path] = error.paths;
      const latest = changeHeaders(kb.root).find(({ files }) => files.some((file) => file.path === path));
      if (latest?.undoes === last.id) throw new UserError(`${id} is already undone, by ${latest.id}.`, "conflict");
      throw new UserError(
        `${path} has changed since ${id}, so nothing was undone. Undo the later changes first (\`librarian history ${path}\`), or edit the file.`,
        "conflict",
      );
    }
  });
}

/** A change and the one that it follows or that follows it, oldest first. A proposal's change is never included. */
function recordsToUndo(root: string, record: ChangeRecord): ChangeRecord[] {
  const partner = changeHeaders(root).find((other) => other.follows === record.id || other.id === record.follows);
  if (!partner || partner.proposal) return [record];
  return [record, readRecord(root, partner.id)].sort((a, b) => a.id.localeCompare(b.id));
}
