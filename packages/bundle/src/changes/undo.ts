import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { type Committed, ConflictError, type Edit } from "../types.ts";
import { headers, readRecord } from "./history.ts";

/** Commits the inverse of a change. A capture and its filing are reversed together, whichever is named. */
export async function undo(kb: KnowledgeBase, id: string, actor: string): Promise<Committed> {
  const named = readRecord(kb.root, id);
  return kb.locked(async (commit) => {
    if (named.proposal) {
      throw new UserError(`Change ${id} belongs to proposal ${named.proposal}. Roll that back in the web UI.`);
    }
    const partner = headers(kb.root).find((other) => other.follows === id || other.id === named.follows);
    const pair = partner && !partner.proposal ? [named, readRecord(kb.root, partner.id)] : [named];
    const records = pair.sort((a, b) => a.id.localeCompare(b.id));
    const inverse = new Map<string, Edit>();
    for (const { path, before, after } of records.flatMap((record) => record.edits)) {
      const earlier = inverse.get(path);
      inverse.set(path, { path, before: after, after: earlier ? earlier.after : before });
    }
    for (const { path, movedFrom } of records.flatMap((record) => record.edits)) {
      const back = movedFrom && inverse.get(movedFrom);
      if (back) back.movedFrom = path;
    }
    const last = records.at(-1) ?? named;
    try {
      return await commit(
        { actor, summary: `Undo: ${last.summary}`, undoes: last.id, edits: [...inverse.values()] },
        { indexes: true },
      );
    } catch (error) {
      if (!(error instanceof ConflictError)) throw error;
      const [path] = error.paths;
      const [latest] = headers(kb.root).filter(({ files }) => files.some((file) => file.path === path));
      if (latest?.undoes === last.id) throw new UserError(`${id} is already undone, by ${latest.id}.`, "conflict");
      throw new UserError(
        `${path} has changed since ${id}, so nothing was undone. Undo the later changes first (\`librarian history ${path}\`), or edit the file.`,
        "conflict",
      );
    }
  });
}
