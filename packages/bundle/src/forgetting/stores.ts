// Rewrites what Librarian has stored about earlier changes. Every function here needs the bundle's lock.

import { rmSync } from "node:fs";
import { namesIn, readBytes } from "@librarian/base/files";
import { actionOf, type ChangeRecord, printRecord, readRecordIfWhole, recordPath } from "../changes/history.ts";
import { setAsideFolders } from "../foreign-state.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { STATE } from "../paths.ts";
import { digestOf } from "../proposals/edits.ts";
import { loadProposal, PROPOSALS, printProposal, proposalIds, proposalPath } from "../proposals/file.ts";
import type { Proposal } from "../proposals/types.ts";
import { removeUnusedPayloads } from "../proposals/unused-payloads.ts";
import type { Commit, Edit } from "../types.ts";

export interface Rewriter<Stored> {
  /** The new version, or undefined when this one holds nothing to forget. */
  rewrite(stored: Stored): Stored | undefined;
  /** Whether a damaged file, which cannot be rewritten, holds something to forget. It is then deleted. */
  isIn(text: string): boolean;
}

/** The edits that rewrite some history records. A record that is left with no edit is deleted. */
export function rewriteRecords(root: string, ids: string[], { rewrite, isIn }: Rewriter<ChangeRecord>): Edit[] {
  return ids.flatMap((id): Edit[] => {
    const path = recordPath(id);
    const stored = readRecordIfWhole(root, id);
    if (!stored) return deleteDamaged(root, path, isIn);
    const record = rewrite(stored);
    if (!record) return [];
    const files = record.edits.map((edit) => ({ path: edit.path, action: actionOf(edit) }));
    const after = files.length > 0 ? printRecord({ ...record, files }) : null;
    return [{ path, before: readBytes(root + path), after }];
  });
}

/** The edits that rewrite the proposals. Their `paths` and `digest` follow their new edits. */
export function rewriteProposals(root: string, { rewrite, isIn }: Rewriter<Proposal>): Edit[] {
  const ids = new Map(proposalIds(root).map((id) => [proposalPath(id), id]));
  return namesIn(root + PROPOSALS).flatMap((name): Edit[] => {
    const path = `${PROPOSALS}/${name}`;
    const id = ids.get(path);
    const stored = id === undefined ? undefined : loadProposal(root, id);
    if (!stored || stored.damaged) return deleteDamaged(root, path, isIn);
    const proposal = rewrite(stored);
    if (!proposal) return [];
    const paths = proposal.edits.map((edit) => edit.path);
    const after = printProposal({ ...proposal, paths, digest: digestOf(proposal.edits) });
    return [{ path, before: readBytes(root + path), after }];
  });
}

/** Writes the edits as one, with no record of them, then deletes unused payloads and every cache. Returns warnings. */
export async function commitUnrecorded(
  kb: KnowledgeBase,
  commit: Commit,
  summary: string,
  alongside: Edit[],
): Promise<string[]> {
  const { warnings } = await commit({ actor: "librarian", summary, edits: [] }, { alongside });
  removeUnusedPayloads(kb.root);
  kb.rescan();
  rmSync(`${kb.root}${STATE}/cache`, { recursive: true, force: true });
  const unsearched = setAsideFolders(kb.root).map(
    (folder) => `${folder} came with Git and may hold it too. Delete it.`,
  );
  return [...warnings, ...unsearched];
}

function deleteDamaged(root: string, path: string, isIn: (text: string) => boolean): Edit[] {
  const before = readBytes(root + path);
  const text = before?.toString().replace(/\\[nrt]/g, " ") ?? "";
  return isIn(text) ? [{ path, before, after: null }] : [];
}
