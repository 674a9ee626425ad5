import { editBytes, ifEncodable, readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { readFrontmatter } from "@librarian/okf";
import { type ChangeRecord, changeIds } from "../changes/history.ts";
import { loadContent, readLargeFile } from "../changes/payloads.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isInbox } from "../paths.ts";
import { toEdit, toProposalEdit } from "../proposals/edits.ts";
import type { Proposal, ProposalEdit } from "../proposals/types.ts";
import { listFiles } from "../transfer/files.ts";
import type { Content, Edit } from "../types.ts";
import type { Eraser } from "./eraser.ts";
import { commitUnrecorded, rewriteProposals, rewriteRecords } from "./stores.ts";

export interface PurgedText {
  /** The Markdown files of the bundle that held it, by their names now. */
  files: string[];
  changes: number;
  proposals: number;
  /** The other files that hold it. Only Markdown is edited. */
  attachments: string[];
  /** What could not be searched. */
  unread: string[];
  warnings: string[];
}

/** The Markdown files that `purgeText` would change. It throws if that would be refused. */
export function filesHolding(kb: KnowledgeBase, eraser: Eraser): string[] {
  return eraseInFiles(kb.root, eraser).files;
}

/**
 * Erases a text from the bundle's Markdown, history, proposals and the caches, leaving no record. Every version of a
 * file is changed alike, so undo and rollback still work.
 */
export function purgeText(kb: KnowledgeBase, eraser: Eraser): Promise<PurgedText> {
  const { root } = kb;
  const isIn = (text: string): boolean => eraser.isIn(text);
  return kb.locked(async (commit) => {
    const { edits, ...found } = eraseInFiles(root, eraser);
    const records = rewriteRecords(root, changeIds(root), { isIn, rewrite: (record) => eraseInRecord(record, eraser) });
    const proposals = rewriteProposals(root, { isIn, rewrite: (proposal) => eraseInProposal(root, proposal, eraser) });
    const warnings = await commitUnrecorded(kb, commit, "Forgot some text", [...edits, ...records, ...proposals]);
    const files = found.files.map((path) => eraser.erase(path));
    return { ...found, files, changes: records.length, proposals: proposals.length, warnings };
  });
}

function eraseInFiles(
  root: string,
  eraser: Eraser,
): Pick<PurgedText, "files" | "attachments" | "unread"> & { edits: Edit[] } {
  const { paths, skipped } = listFiles(root);
  const edits: Edit[] = [];
  const files: string[] = [];
  const attachments: string[] = [];
  for (const path of paths) {
    const newPath = eraser.erase(path);
    if (newPath !== path && !isInbox(path)) throw refusal(`it is in the name of ${path}. Rename or forget that first`);
    const before = readLargeFile(root + path);
    if (!before || (newPath === path && !eraser.isIn(readText(before)))) continue;
    if (!isMarkdown(path)) {
      attachments.push(path);
      continue;
    }
    const after = eraseInLiveFile(path, before, eraser);
    files.push(path);
    if (newPath === path) edits.push({ path, before, after });
    else edits.push({ path, before, after: null }, { path: newPath, before: null, after });
  }
  return { edits, files, attachments, unread: skipped.map(({ path }) => path) };
}

function eraseInLiveFile(path: string, before: Uint8Array, eraser: Eraser): Uint8Array {
  const after = ifEncodable(() => editBytes(before, (text) => eraser.erase(text)));
  if (!after) throw refusal(`${path} holds it, and cannot be edited in its encoding. Save that file as UTF-8`);
  const keysOf = (bytes: Uint8Array): string => Object.keys(readFrontmatter(readText(bytes)).fields).join();
  if (keysOf(before) !== keysOf(after)) {
    throw refusal(`that would break the frontmatter of ${path}. Give more of the text, or edit that file first`);
  }
  return after;
}

/** The record without the text, or undefined if it does not hold it. */
export function eraseInRecord(record: ChangeRecord, eraser: Eraser): ChangeRecord | undefined {
  const edits = record.edits.map((edit) => eraseInEdit(edit, eraser) ?? edit);
  const summary = eraser.erase(record.summary);
  const isSame = summary === record.summary && edits.every((edit, at) => edit === record.edits[at]);
  return isSame ? undefined : { ...record, summary, edits };
}

function eraseInProposal(root: string, proposal: Proposal, eraser: Eraser): Proposal | undefined {
  const eraseInStored = (stored: ProposalEdit): ProposalEdit => {
    const { summary, group } = stored;
    const erased = eraseInEdit({ ...toEdit(root, stored, "after"), summary, group }, eraser);
    if (!erased) return stored;
    const edit = toProposalEdit(root, erased);
    return stored.appliedHash === null ? edit : { ...edit, applied: edit.after, appliedHash: edit.afterHash };
  };
  const basis = Object.entries(proposal.basis ?? {}).map(([path, hash]) => [eraser.erase(path), hash]);
  const erased: Proposal = {
    ...proposal,
    instruction: eraser.erase(proposal.instruction),
    summary: eraser.erase(proposal.summary),
    reasons: proposal.reasons.map((reason) => eraser.erase(reason)),
    error: proposal.error && eraser.erase(proposal.error),
    basis: proposal.basis && Object.fromEntries(basis),
    edits: proposal.edits.map(eraseInStored),
    indexes: proposal.indexes?.map(eraseInStored),
  };
  return Bun.deepEquals(erased, proposal) ? undefined : erased;
}

/** The edit without the text, or undefined if it does not hold it. */
function eraseInEdit(edit: Edit<Content>, eraser: Eraser): Edit<Content> | undefined {
  const eraseInVersion = (version: Content | null): Content | null => {
    if (!version || !isMarkdown(edit.path)) return version;
    const bytes = loadContent(version);
    const text = readText(bytes);
    const erased = eraser.erase(text);
    if (erased === text) return version;
    return ifEncodable(() => editBytes(bytes, () => erased)) ?? Buffer.from(erased);
  };
  const erased = {
    ...edit,
    path: eraser.erase(edit.path),
    movedFrom: edit.movedFrom && eraser.erase(edit.movedFrom),
    sharedFrom: edit.sharedFrom && eraser.erase(edit.sharedFrom),
    filedInto: edit.filedInto?.map((path) => eraser.erase(path)),
    group: edit.group && eraser.erase(edit.group),
    summary: edit.summary && eraser.erase(edit.summary),
    before: eraseInVersion(edit.before),
    after: eraseInVersion(edit.after),
  };
  return Bun.deepEquals(erased, edit) ? undefined : erased;
}

function isMarkdown(path: string): boolean {
  return /\.md$/i.test(path);
}

function refusal(cause: string): UserError {
  return new UserError(`Nothing was forgotten: ${cause}.`);
}
