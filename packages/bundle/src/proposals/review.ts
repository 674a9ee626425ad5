import { renameSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { readBytes } from "@librarian/base/files";
import { clip, oneLine } from "@librarian/base/text";
import { conceptEditsOf } from "../changes/concept-edits.ts";
import { appliesExactly, comparableEdits } from "../changes/disk-check.ts";
import { actionOf } from "../changes/history.ts";
import { indexEdits } from "../changes/index-edits.ts";
import { invert } from "../changes/invert.ts";
import { checkContent, hashOf } from "../changes/payloads.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isReserved, normalizePath } from "../paths.ts";
import { type Change, ConflictError, type Content, type Edit } from "../types.ts";
import { contentOf, digestOf, toEdit, toProposalEdit } from "./edits.ts";
import { loadProposal, printProposal, proposalPath } from "./file.ts";
import { splitByGroups } from "./groups.ts";
import { pendingProposals } from "./pending.ts";
import { nextId, saveProposal } from "./store.ts";
import type { Proposal, ProposalEdit, ProposalStatus } from "./types.ts";

/** A resolved proposal, and what went wrong once its change was safe, such as a failed Git commit. */
export type ResolvedProposal = Proposal & { warnings: string[] };

/**
 * Applies a pending proposal, byte for byte and in one transaction with its own record. One that was altered in
 * storage becomes `failed`, and one whose files have changed since becomes `conflicted`. `reviewed` is the `digest` of
 * what the person was shown.
 *
 * With `paths`, only the groups that hold them are applied, and the others become a new pending proposal. A changed
 * file in those groups then leaves the proposal pending, since other groups may still apply.
 */
export function approveProposal(
  kb: KnowledgeBase,
  id: string,
  actor: string,
  reviewed?: string,
  paths?: string[],
): Promise<ResolvedProposal> {
  return kb.locked(async (commit) => {
    const whole = loadWithStatus(kb, id, "pending", "applied");
    const refusal = (cause: string): UserError => new UserError(`Proposal ${id} was not applied. ${cause}`, "conflict");
    const closeAs = (status: ProposalStatus, error: string): UserError => {
      saveProposal(kb.root, { ...withStatus(kb, whole, status), error });
      return refusal(error);
    };
    const conflict = (moved: string[]): UserError => {
      const cause = `${listPaths(moved)} changed after it was made.`;
      if (paths) return refusal(`${cause} Apply only the groups whose files have not changed.`);
      return closeAs("conflicted", `${cause} Make a new proposal from the current files.`);
    };

    const alteration = findAlteration(kb.root, whole);
    if (alteration) throw closeAs("failed", `It was altered after it was made: ${alteration}. Make a new proposal.`);
    checkShown(whole, reviewed);
    const [proposal, rest] = paths ? splitByGroups(whole, paths, nextId(kb)) : [whole];
    const moved = changedPaths(kb.root, proposal);
    if (moved.length > 0) throw conflict(moved);

    const change = changeOf(kb.root, proposal, actor);
    const applied = asApplied(kb, proposal, change);
    const records = rest ? [applied, asNewest(kb, rest)] : [applied];
    try {
      const alongside = records.map((record) => proposalFileEdit(kb.root, record));
      const { warnings } = await commit(change, { alongside, indexes: true });
      return { ...applied, warnings };
    } catch (error) {
      throw error instanceof ConflictError ? conflict(error.paths) : error;
    }
  });
}

/** Turns a proposal down. One that a later write has overtaken was not judged on its merits, so it silences nothing. */
export function rejectProposal(kb: KnowledgeBase, id: string, reviewed?: string): Promise<ResolvedProposal> {
  return kb.locked(() => {
    const proposal = loadWithStatus(kb, id, "pending", "rejected");
    checkShown(proposal, reviewed);
    const isOvertaken = proposal.signals && changedPaths(kb.root, proposal).length > 0;
    const rejected = withStatus(kb, isOvertaken ? { ...proposal, signals: undefined } : proposal, "rejected");
    saveProposal(kb.root, rejected);
    return { ...rejected, warnings: [] };
  });
}

/** Restores the bytes from before an applied proposal. A refusal leaves it `applied`, to be tried again. */
export function rollBackProposal(kb: KnowledgeBase, id: string, actor: string): Promise<ResolvedProposal> {
  return kb.locked(async (commit) => {
    const proposal = loadWithStatus(kb, id, "applied", "rolled back");
    const refusal = (cause: string): UserError =>
      new UserError(`Proposal ${id} was not rolled back. ${cause}`, "conflict");
    const alteration = findAlteration(kb.root, proposal);
    if (alteration) throw refusal(`It was altered after it was applied: ${alteration}.`);
    const moved = changedPaths(kb.root, proposal);
    if (moved.length > 0)
      throw refusal(`${listPaths(moved)} changed after it was applied. Undo the later change first.`);

    const rolledBack = withStatus(kb, proposal, "rolled_back");
    const { warnings } = await commit(
      {
        actor,
        proposal: id,
        summary: logLine(proposal, `Roll back: ${proposal.summary}`),
        edits: rollbackEdits(kb.root, proposal),
      },
      { alongside: [...restoredIndexes(kb.root, proposal), proposalFileEdit(kb.root, rolledBack)], indexes: true },
    );
    return { ...rolledBack, warnings };
  });
}

/** The files that stand in the way of applying a pending proposal, or of rolling back an applied one. */
export function changedPaths(root: string, proposal: Proposal): string[] {
  const { status } = proposal;
  if (status !== "pending" && status !== "applied") return [];
  const edits =
    status === "pending" ? proposal.edits.map((edit) => toEdit(root, edit, "after")) : rollbackEdits(root, proposal);
  const changed = comparableEdits(root, edits).filter((edit) => !appliesExactly(root, edit));
  return changed.map(({ path }) => path);
}

/** Whether a line of `log.md` records a proposal. */
export function isProposalEntry(text: string): boolean {
  return /\(proposal [\w-]+\)$/.test(text);
}

function changeOf(root: string, proposal: Proposal, actor: string): Change<Content> {
  const edits = proposal.edits.map((edit) => ({
    ...toEdit(root, edit, "after"),
    summary: edit.summary && logLine(proposal, edit.summary),
  }));
  return { actor, proposal: proposal.id, summary: logLine(proposal, proposal.summary), edits };
}

/** The record of a proposal once `change` is committed. An index that it brings itself is among its edits already. */
function asApplied(kb: KnowledgeBase, proposal: Proposal, change: Change<Content>): Proposal {
  const own = new Set(proposal.paths);
  const indexes = indexEdits(kb.root, conceptEditsOf(change.edits)).edits.filter(({ path }) => !own.has(path));
  return {
    ...withStatus(kb, proposal, "applied"),
    edits: proposal.edits.map((edit) => ({ ...edit, applied: edit.after, appliedHash: edit.afterHash })),
    indexes: indexes.map((edit) => toProposalEdit(kb.root, edit)),
  };
}

function asNewest(kb: KnowledgeBase, proposal: Proposal): Proposal {
  const waiting = pendingProposals(kb.root).map(({ id }) => id);
  return { ...withStatus(kb, proposal, "pending"), waiting };
}

function logLine({ id }: Proposal, summary: string): string {
  return `${clip(oneLine(summary), 400)} (proposal ${id.slice(0, 22)})`;
}

/** Loads a proposal, and throws unless it has `status`. A damaged file is set aside, and a `failed` one replaces it. */
export function loadWithStatus(kb: KnowledgeBase, id: string, status: ProposalStatus, verb: string): Proposal {
  const { damaged, ...proposal } = loadProposal(kb.root, id);
  if (damaged) {
    // Its first line may still say "pending", which would hold up every other proposal.
    renameSync(kb.root + proposalPath(id), `${kb.root + proposalPath(id)}.damaged`);
    saveProposal(kb.root, proposal);
  }
  if (proposal.status === status) return proposal;
  const state = `${proposal.status.replace("_", " ")}, not ${status}`;
  throw new UserError(
    `Proposal ${id} is ${state}, so it cannot be ${verb}. ${proposal.error ?? ""}`.trim(),
    "conflict",
  );
}

function withStatus(kb: KnowledgeBase, proposal: Proposal, status: ProposalStatus): Proposal {
  return { ...proposal, status, updatedAt: kb.now().toISOString() };
}

function proposalFileEdit(root: string, proposal: Proposal): Edit {
  const path = proposalPath(proposal.id);
  return { path, before: readBytes(root + path), after: printProposal(proposal) };
}

/** How a stored proposal disagrees with its own hashes, if it does. */
export function findAlteration(root: string, { kind, edits, digest }: Proposal): string | undefined {
  const mayEdit = (path: string): boolean => !isReserved(path) || (kind === "import" && path.endsWith("/index.md"));
  const wrong = edits.find((edit) => !matchesHashes(root, edit) || !mayEdit(edit.path));
  if (wrong) return `the edit of ${JSON.stringify(clip(wrong.path, 200))} does not match its hashes, or names no file`;
  if (new Set(edits.map(({ path }) => path)).size < edits.length) return "it names a file twice";
  return digest && digest !== digestOf(edits) ? "its edits do not match its digest" : undefined;
}

/** Throws when a person acts on another version than the stored one, as after an edit in a second tab. */
export function checkShown({ id, edits }: Proposal, shown?: string): void {
  if (!shown || shown === digestOf(edits)) return;
  const message = `Proposal ${id} has changed: its edits are not those that were shown. Review it again.`;
  throw new UserError(message, "conflict");
}

function matchesHashes(root: string, edit: ProposalEdit): boolean {
  try {
    const { before, after } = toEdit(root, edit, "after");
    checkContent(before);
    checkContent(after);
    return (
      normalizePath(edit.path) === edit.path &&
      (before ?? after) !== null &&
      actionOf({ path: edit.path, before, after }) === edit.action &&
      hashOf(before) === edit.beforeHash &&
      hashOf(after) === edit.afterHash &&
      hashOf(contentOf(root, edit, "applied")) === edit.appliedHash
    );
  } catch {
    return false;
  }
}

function rollbackEdits(root: string, { edits }: Proposal): Edit<Content>[] {
  return invert(edits.map((edit) => toEdit(root, edit, "applied")));
}

/** Indexes go back to their old bytes unless one has changed since. Then the commit updates their entries instead. */
function restoredIndexes(root: string, { indexes = [] }: Proposal): Edit<Content>[] {
  if (!indexes.every((edit) => edit.path.endsWith("/index.md") && matchesHashes(root, edit))) return [];
  const inverses = invert(indexes.map((edit) => toEdit(root, edit, "after")));
  return inverses.every((edit) => appliesExactly(root, edit)) ? inverses : [];
}

function listPaths(paths: string[]): string {
  return paths.slice(0, 5).join(", ") + (paths.length > 5 ? ` and ${paths.length - 5} more` : "");
}
