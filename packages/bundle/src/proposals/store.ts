import { UserError } from "@librarian/base/errors";
import { namesIn, readBytes, writeAtomically } from "@librarian/base/files";
import { clip, oneLine } from "@librarian/base/text";
import { checkAgainstDisk } from "../changes/disk-check.ts";
import { loadEdit } from "../changes/payloads.ts";
import { hasUnfinishedCommit } from "../changes/transaction.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { foldersOf, statOf } from "../paths.ts";
import type { Content, Edit } from "../types.ts";
import {
  digestOf,
  loadHeader,
  loadProposal,
  PROPOSALS,
  printProposal,
  proposalIds,
  proposalPath,
  toProposalEdit,
} from "./file.ts";
import type { Proposal, ProposalHeader } from "./types.ts";

/** What a proposal is made from. */
export interface ProposalInput
  extends Pick<ProposalHeader, "kind" | "instruction" | "summary" | "signals" | "basis" | "traceId" | "sessionId"> {
  reasons?: string[];
  edits: Edit[];
}

/** Only one proposal waits at a time, so that no two are planned against the same files. */
export class PendingError extends UserError {
  constructor(readonly pending: ProposalHeader) {
    super(
      `Proposal ${pending.id} (${clip(oneLine(pending.summary), 120)}) is waiting for review. Apply or reject it in the web UI first.`,
      "conflict",
    );
  }
}

/** The proposal that waits for a person, with the `paths` that it touches. It reads one line of each stored file. */
export function pendingProposal(root: string): ProposalHeader | undefined {
  return storedHeaders(root).find(({ status }) => status === "pending");
}

/** Throws `PendingError` when a proposal waits. Call it before costly work; `propose` checks again. */
export function refuseIfPending(root: string): void {
  const pending = pendingProposal(root);
  if (pending) throw new PendingError(pending);
}

/** Stores edits for a person to review, and changes no live file. Undefined when they would change nothing. */
export function propose(
  kb: KnowledgeBase,
  { edits: requested, reasons = [], ...about }: ProposalInput,
): Promise<Proposal | undefined> {
  return kb.locked(() => {
    refuseIfPending(kb.root);
    // Nobody has reviewed the edits yet, so they may be merged with what has changed in the meantime.
    const checked = checkAgainstDisk(kb.root, requested, { merge: true });
    checkFolders(kb.root, checked);
    const edits = checked
      .sort((a, b) => (a.path < b.path ? -1 : 1))
      .map(loadEdit)
      .map(toProposalEdit);
    if (edits.length === 0) return undefined;
    const at = kb.now().toISOString();
    const proposal: Proposal = {
      id: nextId(kb),
      status: "pending",
      createdAt: at,
      updatedAt: at,
      ...about,
      reasons,
      paths: edits.map(({ path }) => path),
      digest: digestOf(edits),
      edits,
    };
    saveProposal(kb.root, proposal);
    return proposal;
  });
}

/** Every proposal, newest first. */
export async function listProposals(kb: KnowledgeBase): Promise<ProposalHeader[]> {
  await waitForCommit(kb);
  return [...storedHeaders(kb.root)];
}

export async function readProposal(kb: KnowledgeBase, id: string): Promise<Proposal> {
  await waitForCommit(kb);
  const { damaged: _, ...proposal } = loadProposal(kb.root, id);
  return proposal;
}

/** Replaces a proposal's file. The caller holds the bundle's lock. */
export function saveProposal(root: string, proposal: Proposal): void {
  if (statOf(root + PROPOSALS)?.isSymbolicLink()) {
    throw new UserError(`${root + PROPOSALS} is a symbolic link, and Librarian writes only inside the bundle.`);
  }
  writeAtomically(root + proposalPath(proposal.id), printProposal(proposal));
}

/**
 * The edits that take some files out of every stored proposal, with the free text that may repeat them. Commit them
 * as `alongside`, under the lock that they were made under. A pending proposal that loses a file can no longer be
 * applied; an applied one can still roll its other files back.
 */
export function forgetInProposals(root: string, paths: string[]): Edit[] {
  return namesIn(root + PROPOSALS).flatMap((name): Edit[] => {
    const path = `${PROPOSALS}/${name}`;
    const before = readBytes(root + path);
    if (!paths.some((forgotten) => before?.includes(JSON.stringify(forgotten).slice(1, -1)))) return [];
    const proposal = name.endsWith(".json") ? loadProposal(root, name.slice(0, -5)) : undefined;
    if (!proposal || proposal.damaged) return [{ path, before, after: null }];
    const edits = proposal.edits.filter((edit) => !paths.includes(edit.path));
    const withdrawn = proposal.status === "pending" && edits.length < proposal.edits.length;
    const after = printProposal({
      ...proposal,
      status: withdrawn ? "conflicted" : proposal.status,
      error: withdrawn ? "A file that it changes was forgotten." : undefined,
      instruction: "",
      summary: "Its description was removed when a concept was forgotten.",
      reasons: [],
      paths: edits.map((edit) => edit.path),
      digest: digestOf(edits),
      edits: edits.map(({ summary: _, movedFrom: __, ...edit }) => edit),
      basis: undefined,
      indexes: undefined,
    });
    return [{ path, before, after }];
  });
}

function* storedHeaders(root: string): Generator<ProposalHeader> {
  for (const id of proposalIds(root)) {
    if (statOf(root + proposalPath(id))?.isFile()) yield loadHeader(root, id);
  }
}

/** Waits for a commit under way, or recovers an interrupted one. Until then a stored status may still be rolled back. */
async function waitForCommit(kb: KnowledgeBase): Promise<void> {
  if (hasUnfinishedCommit(kb.root)) await kb.locked(() => {});
}

/** Later than every stored id even when the clock has gone back, so that ids sort by age. */
function nextId(kb: KnowledgeBase): string {
  const newest = Math.max(0, ...proposalIds(kb.root).map((id) => Number(/^\d{13}(?=-)/.exec(id)?.[0] ?? 0)));
  return `${Math.max(kb.now().getTime(), newest + 1)}-${crypto.randomUUID()}`;
}

/** Refuses edits that need a folder where there is a file. A commit would find that out only after the review. */
function checkFolders(root: string, edits: Edit<Content>[]): void {
  const paths = new Set(edits.map(({ path }) => path));
  const folders = new Set(edits.filter(({ after }) => after).flatMap(({ path }) => foldersOf(path)));
  for (const folder of folders) {
    if (paths.has(folder) || statOf(root + folder)?.isFile()) {
      throw new UserError(`${folder} would be both a file and a folder. Rename one of them.`);
    }
  }
}
