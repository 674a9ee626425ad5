import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "../knowledge-base.ts";
import type { Roots } from "../paths.ts";
import type { ChangeHeader, Committed, Content, Edit } from "../types.ts";
import { checkAgainstDisk, comparableEdits } from "./disk-check.ts";
import { actionOf, type ChangeRecord, changeHeaders, readRecord } from "./history.ts";
import { findChanges } from "./history-index.ts";
import { invert } from "./invert.ts";
import { fileHolds } from "./payloads.ts";

/**
 * Commits the inverse of a change, merged with later edits of other words. A capture and its filing are reversed
 * together, whichever is named.
 */
export function undo(kb: KnowledgeBase, id: string, actor: string): Promise<Committed> {
  return kb.locked(async (commit) => {
    const named = readRecord(kb.stateRoot, id);
    if (named.proposal) {
      throw new UserError(`Change ${id} belongs to proposal ${named.proposal}. Roll that back in the web UI.`);
    }
    const records = recordsToUndo(kb.stateRoot, named);
    const last = records.at(-1) ?? named;
    const undoneBy = undoneChanges(kb.stateRoot).get(last.id);
    if (undoneBy) throw new UserError(`${id} is already undone, by ${undoneBy}.`, "conflict");
    const edits = inverseOf(records);
    const blocked = blockedPaths(kb.root, edits, last.id)[0];
    if (blocked) {
      throw new UserError(
        `${blocked} has changed since ${id}, so nothing was undone. Undo the later changes first (\`librarian history ${blocked}\`), or edit the file.`,
        "conflict",
      );
    }
    return commit({ actor, summary: `Undo: ${last.summary}`, undoes: last.id, edits }, { indexes: true, merge: true });
  });
}

/** By the id of each change that is undone, the id of its undo. An undo that was itself undone does not count. */
export function undoneChanges(root: string): Map<string, string> {
  const undone = new Map<string, string>();
  for (const { id, undoes = "" } of findChanges(root, "undo")) if (!undone.has(id)) undone.set(undoes, id);
  return undone;
}

/** The files whose later changes stand in the way of undoing a change. */
export function pathsBlockingUndo({ root, stateRoot }: Roots, id: string): string[] {
  const edits = inverseOf(recordsToUndo(stateRoot, readRecord(stateRoot, id)));
  return blockedPaths(root, edits, id);
}

function blockedPaths(root: string, edits: Edit<Content>[], id: string): string[] {
  const blocked = comparableEdits(root, edits).filter((edit) => isBlocked(root, edit, id));
  return blocked.map(({ path }) => path);
}

/**
 * Only an update is merged, and only into the same file. One that is to go and is gone already may have moved on, and
 * one that was created after the change `id` may be another concept.
 */
function isBlocked(root: string, edit: Edit<Content>, id: string): boolean {
  const createsIt = ({ files }: ChangeHeader): boolean =>
    files.some(({ path, action }) => path === edit.path && action === "create");
  const isSameFile = (): boolean => (findChanges(root, edit.path).find(createsIt)?.id ?? "") <= id;
  try {
    if (fileHolds(root + edit.path, edit.before)) return false;
    if (actionOf(edit) !== "update" || !isSameFile()) return true;
    checkAgainstDisk(root, [edit], { indexes: true, merge: true });
    return false;
  } catch (error) {
    if (error instanceof UserError) return true;
    throw error;
  }
}

function inverseOf(records: ChangeRecord[]): Edit<Content>[] {
  return invert(records.flatMap((record) => record.edits));
}

/** A change and the one that it follows or that follows it, oldest first. A proposal's change is never included. */
function recordsToUndo(root: string, record: ChangeRecord): ChangeRecord[] {
  const [partner] = record.follows ? changeHeaders(root, [record.follows]) : findChanges(root, `follows ${record.id}`);
  if (!partner || partner.proposal) return [record];
  return [record, readRecord(root, partner.id)].sort((a, b) => a.id.localeCompare(b.id));
}
