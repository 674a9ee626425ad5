import { UserError } from "@librarian/base/errors";
import { privateFolder, writePrivately } from "@librarian/base/private-files";
import { checkAgainstDisk } from "../changes/disk-check.ts";
import { hasUnfinishedCommit } from "../changes/transaction.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { foldersOf, statOf } from "../paths.ts";
import type { Content, Edit } from "../types.ts";
import { digestOf, toProposalEdit } from "./edits.ts";
import { loadHeader, loadProposal, PROPOSALS, printProposal, proposalIds, proposalPath } from "./file.ts";
import { checkRoomBeside, pendingProposals } from "./pending.ts";
import type { Proposal, ProposalHeader } from "./types.ts";

/** What a proposal is made from. */
export interface ProposalInput
  extends Pick<ProposalHeader, "kind" | "instruction" | "summary" | "signals" | "basis" | "traceId" | "sessionId"> {
  reasons?: string[];
  edits: Edit<Content>[];
}

/**
 * Stores edits for a person to review, and changes no live file. Undefined when they would change nothing. Throws
 * `PendingError` when a proposal that waits is in the way.
 */
export function propose(kb: KnowledgeBase, input: ProposalInput): Promise<Proposal | undefined> {
  return kb.locked(() => storeProposal(kb, input));
}

/** `propose`, for a caller that holds the bundle's lock. */
export function storeProposal(
  kb: KnowledgeBase,
  { edits: requested, reasons = [], ...about }: ProposalInput,
): Proposal | undefined {
  // Nobody has reviewed the edits yet, so they may be merged with what has changed in the meantime.
  const checked = checkAgainstDisk(kb.root, requested, { merge: true, indexes: about.kind === "import" });
  if (checked.length === 0) return undefined;
  checkFolders(kb.root, checked);
  checked.sort((a, b) => (a.path < b.path ? -1 : 1));
  const paths = checked.map(({ path }) => path);
  const pending = pendingProposals(kb.root);
  checkRoomBeside(pending, about.kind, paths);
  const edits = checked.map((edit) => toProposalEdit(kb.root, edit));
  const at = kb.now().toISOString();
  const proposal: Proposal = {
    id: nextId(kb),
    status: "pending",
    createdAt: at,
    updatedAt: at,
    ...about,
    reasons,
    paths,
    digest: digestOf(edits),
    waiting: pending.map(({ id }) => id),
    edits,
  };
  saveProposal(kb.root, proposal);
  return proposal;
}

/** Proposals, newest first: all, or one page. Only those that it returns are read. */
export async function listProposals(
  kb: KnowledgeBase,
  { offset = 0, limit = Number.POSITIVE_INFINITY } = {},
): Promise<ProposalHeader[]> {
  await waitForCommit(kb);
  const ids = proposalIds(kb.root).slice(offset, offset + limit);
  return ids.map((id) => loadHeader(kb.root, id));
}

export async function readProposal(kb: KnowledgeBase, id: string): Promise<Proposal> {
  await waitForCommit(kb);
  const { damaged: _, ...proposal } = loadProposal(kb.root, id);
  return proposal;
}

/** Replaces a proposal's file. The caller holds the bundle's lock. */
export function saveProposal(root: string, proposal: Proposal): void {
  privateFolder(root, PROPOSALS);
  writePrivately(root + proposalPath(proposal.id), printProposal(proposal));
}

/** Waits for a commit under way, or recovers an interrupted one. Until then a stored status may still be rolled back. */
async function waitForCommit(kb: KnowledgeBase): Promise<void> {
  if (hasUnfinishedCommit(kb.root)) await kb.locked(() => {});
}

/** Later than every stored id even when the clock has gone back, so that ids sort by age. */
export function nextId(kb: KnowledgeBase): string {
  const newest = Math.max(0, ...proposalIds(kb.root).map((id) => Number(/^\d{13}(?=-)/.exec(id)?.[0] ?? 0)));
  return `${Math.max(kb.now().getTime(), newest + 1)}-${crypto.randomUUID()}`;
}

/** Refuses edits that need a folder where there is a file. A commit would find that out only after the review. */
export function checkFolders(root: string, edits: Edit<Content>[]): void {
  const paths = new Set(edits.map(({ path }) => path));
  const folders = new Set(edits.filter(({ after }) => after).flatMap(({ path }) => foldersOf(path)));
  for (const folder of folders) {
    if (paths.has(folder) || statOf(root + folder)?.isFile()) {
      throw new UserError(`${folder} would be both a file and a folder. Rename one of them.`);
    }
  }
}
