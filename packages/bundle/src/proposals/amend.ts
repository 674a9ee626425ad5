import { UserError } from "@librarian/base/errors";
import { checkAgainstDisk } from "../changes/disk-check.ts";
import { Draft } from "../draft/draft.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isConceptPath } from "../paths.ts";
import type { Content, Edit } from "../types.ts";
import { digestOf, editAt, loadProposedEdit, toProposalEdit } from "./edits.ts";
import { checkRoomBeside, pendingProposals } from "./pending.ts";
import { checkShown, findAlteration, loadWithStatus } from "./review.ts";
import { checkFolders, saveProposal } from "./store.ts";
import type { Proposal, ProposalEdit } from "./types.ts";

/** A person's text for one concept of a proposal. `digest` is that of the proposal which they saw. */
export interface ProposedText {
  digest: string;
  path: string;
  text: string;
  actor: string;
}

/** A worker's new version of a whole proposal. `digest` is that of the version which it started from. */
export interface Revision extends Pick<Proposal, "summary" | "traceId" | "sessionId"> {
  digest: string;
  /** Added to the proposal's reasons. */
  reasons: string[];
  edits: Edit<Content>[];
}

/** Changes what a pending proposal would write to one concept, as the editor would. No live file changes. */
export async function editProposedText(
  kb: KnowledgeBase,
  id: string,
  { digest, path, text, actor }: ProposedText,
): Promise<Proposal> {
  const stored = editAt(await kb.locked(() => loadUnchanged(kb, id, digest)), path);
  const proposed = loadProposedEdit(kb.root, stored);
  if (!proposed.after || !isConceptPath(stored.path)) {
    throw new UserError(`Only a concept that the proposal writes can be edited, and ${stored.path} is not one.`);
  }
  const draft = new Draft(kb, { access: "person" });
  draft.resume([proposed]);
  draft.saveEditorText(stored.path, text, "");
  const after = (await draft.close(actor, "")).edits[0]?.after;
  if (!after) {
    throw new UserError(`That is the text which ${stored.path} has now. Leave its group out instead.`);
  }
  const edited = { ...proposed, after };
  return kb.locked(() => {
    const proposal = loadUnchanged(kb, id, digest);
    const edits = proposal.edits.map((edit) => (edit.path === stored.path ? toProposalEdit(kb.root, edited) : edit));
    const reasons = [...new Set([...proposal.reasons, `${stored.path} was edited here by ${actor}.`])];
    return saveWithEdits(kb, { ...proposal, reasons }, edits);
  });
}

/** Replaces the edits of a pending proposal, which keeps its id. Undefined, and no change, when none would remain. */
export function reviseProposal(kb: KnowledgeBase, id: string, revision: Revision): Promise<Proposal | undefined> {
  const { digest, edits: drafted, reasons, ...about } = revision;
  return kb.locked(() => {
    const proposal = loadUnchanged(kb, id, digest);
    const checked = checkAgainstDisk(kb.root, drafted, { merge: true }).sort((a, b) => (a.path < b.path ? -1 : 1));
    if (checked.length === 0) return undefined;
    checkFolders(kb.root, checked);
    const others = pendingProposals(kb.root).filter((other) => other.id !== id);
    const edits = checked.map((edit) => toProposalEdit(kb.root, edit));
    checkRoomBeside(others, proposal.kind, pathsOf(edits));
    return saveWithEdits(kb, { ...proposal, ...about, reasons: [...proposal.reasons, ...reasons] }, edits);
  });
}

/** A pending proposal that is whole and still has this digest. The caller holds the bundle's lock. */
export function loadUnchanged(kb: KnowledgeBase, id: string, digest: string): Proposal {
  const proposal = loadWithStatus(kb, id, "pending", "changed");
  const alteration = findAlteration(kb.root, proposal);
  if (alteration) throw new UserError(`Proposal ${id} was altered after it was made: ${alteration}.`, "conflict");
  checkShown(proposal, digest);
  return proposal;
}

function saveWithEdits(kb: KnowledgeBase, proposal: Proposal, edits: ProposalEdit[]): Proposal {
  const updatedAt = kb.now().toISOString();
  const changed = { ...proposal, updatedAt, paths: pathsOf(edits), digest: digestOf(edits), edits };
  saveProposal(kb.root, changed);
  return changed;
}

function pathsOf(edits: ProposalEdit[]): string[] {
  return edits.map(({ path }) => path);
}
