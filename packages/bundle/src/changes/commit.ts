import type { Disk } from "@librarian/base/disk";
import { UserError } from "@librarian/base/errors";
import { readBytes, sameBytes } from "@librarian/base/files";
import { clip, oneLine } from "@librarian/base/text";
import { instant } from "@librarian/okf";
import { checkSize } from "../concept.ts";
import { mergeConcept } from "../draft/merge.ts";
import { isConceptPath, isReserved, locate, statOf } from "../paths.ts";
import { type Change, type ChangeHeader, type CommitOptions, ConflictError, type Edit } from "../types.ts";
import { actionOf, newChangeId, printRecord, recordPath } from "./history.ts";
import { derivedEdits } from "./index-and-log-edits.ts";
import { replaceFiles } from "./transaction.ts";

/** Checks a change against the disk and writes it with its index entries, log entry and history record. */
export function writeChange(
  root: string,
  disk: Disk,
  now: Date,
  { edits: wanted, ...about }: Change,
  { alongside = [], merge = false, indexes = false }: CommitOptions,
): { header: ChangeHeader; paths: string[] } {
  const edits = againstDisk(root, located(root, wanted, indexes), merge).filter(
    (edit) => !sameBytes(edit.before, edit.after),
  );
  const header: ChangeHeader = {
    id: newChangeId(),
    at: instant(now),
    ...about,
    summary: clip(oneLine(about.summary), 500),
    files: edits.map((edit) => ({ path: edit.path, action: actionOf(edit) })),
  };
  const extra = againstDisk(root, alongside, false);
  const all = [...edits, ...extra];
  if (edits.length > 0) {
    const given = new Set(all.map(({ path }) => path));
    const derived = derivedEdits(root, { ...about, edits }, header.at.slice(0, 10));
    all.push(...derived.filter(({ path }) => !given.has(path)));
    all.push({ path: recordPath(header.id), before: null, after: printRecord({ ...header, edits }) });
  }
  if (all.length > 0) replaceFiles(root, disk, header.id, all);
  return { header, paths: all.map(({ path }) => path).filter((path) => !path.startsWith("/.")) };
}

function located(root: string, edits: Edit[], indexes: boolean): Edit[] {
  const seen = new Set<string>();
  return edits.map((edit) => {
    const path = locate(root, edit.path);
    if (isReserved(path) && !(indexes && path.endsWith("/index.md")))
      throw new UserError(`Librarian keeps ${path} itself. Choose another name.`);
    if (statOf(root + path)?.isFile() === false) throw new UserError(`${path} is not a file. Choose another name.`);
    if (seen.has(path)) throw new UserError(`${path} is named twice in one change. Give each file one edit.`);
    if (edit.after && isConceptPath(path)) checkSize(path, edit.after.length);
    seen.add(path);
    return { ...edit, path };
  });
}

/** The edits as they apply to the disk now. Never last-writer-wins: a file that has moved on is merged or refused. */
function againstDisk(root: string, edits: Edit[], merge: boolean): Edit[] {
  const conflicts: string[] = [];
  const current = edits.map((edit) => {
    const before = readBytes(root + edit.path);
    if (sameBytes(before, edit.before)) return edit;
    if (merge && sameBytes(before, edit.after)) return { ...edit, before };
    const after = merge && edit.before && edit.after && before && mergeConcept(edit.before, edit.after, before);
    if (after) return { ...edit, before, after };
    conflicts.push(edit.path);
    return edit;
  });
  if (conflicts.length > 0) throw new ConflictError(conflicts);
  return current;
}
