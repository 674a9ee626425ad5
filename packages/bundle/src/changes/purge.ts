import { rmSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { readBytes } from "@librarian/base/files";
import { toConcept } from "../concept.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isInbox, isReserved, locateConcept, STATE, statOf } from "../paths.ts";
import { forgetInProposals } from "../proposals/forget.ts";
import { removeUnusedPayloads } from "../proposals/unused-payloads.ts";
import type { ChangeHeader, Concept, Content, Edit } from "../types.ts";
import { actionOf, type ChangeRecord, changeHeaders, printRecord, readRecord, recordPath } from "./history.ts";
import { forgetInIndexes } from "./index-edits.ts";
import { listsAny } from "./lists-any.ts";
import { forgetInLog } from "./log-edits.ts";
import { loadContent } from "./payloads.ts";

/** How much of the start of two bodies is compared, to tell whether they are versions of one concept. */
const OPENING_CHARS = 200;

export interface Purged {
  path: string;
  /** The path, the names that the concept had before, and the inbox notes that went into it. */
  paths: string[];
  deleted: boolean;
  changes: number;
  proposals: number;
  /** Concepts that still link to it. Their own words are left alone. */
  linkedFrom: string[];
  warnings: string[];
}

/** Deletes a concept and takes it out of `index.md`, `log.md`, history, proposals and the caches, leaving no record. */
export async function purge(kb: KnowledgeBase, input: string): Promise<Purged> {
  const { root } = kb;
  const path = locateConcept(root, input);
  const linkedFrom = [...new Set((await kb.links(path)).map(({ from }) => from))].filter((from) => from !== path);
  return kb.locked(async (commit) => {
    const history = [...changeHeaders(root)];
    const paths = pathsToForget(kb, path, history);
    const before = readBytes(root + path);
    const revealsConcept = (edit: Edit<Content>): boolean => paths.includes(edit.path) || listsAny(edit, paths);
    const records = history
      .filter(({ files }) => files.some((file) => paths.includes(file.path) || isReserved(file.path)))
      .map(({ id }) => readRecord(root, id))
      .filter(({ edits }) => edits.some(revealsConcept));
    const proposals = forgetInProposals(root, paths);
    if (!before && records.length + proposals.length === 0) {
      throw new UserError(
        `There is no concept ${path}, and no record of one. Find it with \`librarian search\`.`,
        "not-found",
      );
    }
    const deletion = before ? [{ path, before, after: null }] : [];
    // An earlier name may belong to another concept by now, whose entry stays.
    const absent = paths.filter((name) => name === path || !statOf(root + name));
    const alongside = [
      ...deletion,
      ...forgetInIndexes(root, absent),
      ...forgetInLog(root, paths),
      ...records.map((record) => forgetInRecord(root, record, revealsConcept)),
      ...proposals,
    ];
    const { warnings } = await commit({ actor: "librarian", summary: "Forgot a concept", edits: [] }, { alongside });
    removeUnusedPayloads(root);
    kb.rescan();
    rmSync(`${root}${STATE}/cache`, { recursive: true, force: true });
    return {
      path,
      paths,
      deleted: before !== null,
      changes: records.length,
      proposals: proposals.length,
      linkedFrom,
      warnings,
    };
  });
}

/** Follows a concept back through its moves, to the notes that were filed into it. `history` is newest first. */
function pathsToForget(kb: KnowledgeBase, path: string, history: ChangeHeader[]): string[] {
  const paths = new Set([path, ...namesBeforeManualRename(kb, path, history)]);
  for (const { id, files } of history) {
    const own = files.filter((file) => paths.has(file.path) && file.action !== "delete" && !isInbox(file.path));
    if (own.length === 0) continue;
    for (const file of files) if (file.action === "delete" && isInbox(file.path)) paths.add(file.path);
    for (const edit of readRecord(kb.root, id).edits)
      if (edit.movedFrom && paths.has(edit.path)) paths.add(edit.movedFrom);
  }
  return [...paths];
}

/** The names that a concept had before a person renamed it: missing files whose last recorded version matches it. */
function namesBeforeManualRename(kb: KnowledgeBase, path: string, history: ChangeHeader[]): string[] {
  const oldest = history.findLast(({ files }) => files.some((file) => file.path === path));
  const first = oldest && readRecord(kb.root, oldest.id).edits.find((edit) => edit.path === path)?.before;
  const versions = [readBytes(kb.root + path), first].flatMap((bytes) =>
    bytes ? toConcept("", loadContent(bytes)) : [],
  );
  const lastTouched = new Map(history.toReversed().flatMap(({ id, files }) => files.map((file) => [file.path, id])));
  const isMissing = (name: string, id: string): boolean => lastTouched.get(name) === id && !statOf(kb.root + name);
  // A record is read once, however many of its files are missing: an import's may hold thousands.
  return history
    .filter(({ id, files }) => files.some((file) => file.action !== "delete" && isMissing(file.path, id)))
    .flatMap(({ id }) =>
      readRecord(kb.root, id).edits.flatMap(({ path: name, after }) => {
        const recorded = after && isMissing(name, id) && toConcept("", loadContent(after));
        return recorded && versions.some((version) => isVersionOf(recorded, version)) ? [name] : [];
      }),
    );
}

/** True for the same bytes, or for the same title, date and opening, which most hand edits leave as they are. */
function isVersionOf(old: Concept, now: Concept): boolean {
  if (old.hash === now.hash) return true;
  if (old.title === "" || old.title !== now.title) return false;
  if (!old.changedAt || old.changedAt !== now.changedAt) return false;
  return now.body.trim().startsWith(old.body.trim().slice(0, OPENING_CHARS));
}

/** Rewrites a history record without the forgotten edits, and without its summary, which may quote them. */
function forgetInRecord(root: string, record: ChangeRecord, isForgotten: (edit: Edit<Content>) => boolean): Edit {
  const edits = record.edits.filter((edit) => !isForgotten(edit));
  const files = edits.map((edit) => ({ path: edit.path, action: actionOf(edit) }));
  const after = edits.length > 0 ? printRecord({ ...record, summary: "(forgotten)", files, edits }) : null;
  return { path: recordPath(record.id), before: readBytes(root + recordPath(record.id)), after };
}
