import { UserError } from "@librarian/base/errors";
import { readBytes, sameBytes } from "@librarian/base/files";
import { checkSize } from "../concept.ts";
import { mergeConcept } from "../draft/merge.ts";
import { isCaseRename, isConceptPath, isReserved, locate, statOf } from "../paths.ts";
import { type CommitOptions, ConflictError, type Content, type Edit } from "../types.ts";
import { fileHolds, loadEdit, sameContent } from "./payloads.ts";

/**
 * The edits as they apply to the disk now, without those that would change nothing. Throws `UserError` for a path
 * that cannot be written, and `ConflictError` as `rebaseEdits` does. The caller holds the bundle's lock.
 */
export function checkAgainstDisk(
  root: string,
  edits: Edit<Content>[],
  { merge = false, indexes = false }: Pick<CommitOptions, "merge" | "indexes">,
): Edit<Content>[] {
  const renamed = renamedInCase(root, edits);
  const others = edits.filter((edit) => !renamed.has(edit));
  const rebased = rebaseEdits(root, locateEdits(root, others, indexes), merge);
  return [...rebased.filter(({ before, after }) => !sameContent(before, after)), ...renamed];
}

/** The edits whose `before` can be compared with the disk: all but the new name of a file that only changes case. */
export function comparableEdits(root: string, edits: Edit<Content>[]): Edit<Content>[] {
  const renamed = renamedInCase(root, edits);
  return edits.filter((edit) => !renamed.has(edit));
}

/**
 * The edits that create `A.md` where the change deletes `a.md`, on a file system that takes the two for one file.
 * They keep their own spelling, and must be written after the deletion.
 */
function renamedInCase(root: string, edits: Edit<Content>[]): Set<Edit<Content>> {
  const deleted = new Set(edits.filter(({ after }) => after === null).map(({ path }) => path));
  const fold = (path: string): string => path.toLowerCase();
  const deletedNames = new Set(deleted.values().map(fold));
  const created = edits.filter(({ path, before, after }) => after && !before && deletedNames.has(fold(path)));
  const takesPlaceOfDeleted = ({ path }: Edit<Content>): boolean => {
    const onDisk = locate(root, path);
    return deleted.has(onDisk) && isCaseRename(onDisk, path);
  };
  return new Set(created.filter(takesPlaceOfDeleted));
}

/**
 * Compares each edit's `before` with the disk. A file that has changed since is never overwritten: with `merge` the
 * two changes are joined where they do not overlap, and otherwise this throws `ConflictError`.
 */
export function rebaseEdits(root: string, edits: Edit<Content>[], merge: boolean): Edit<Content>[] {
  const rebased: Edit<Content>[] = [];
  const conflicts: string[] = [];
  for (const edit of edits) {
    if (fileHolds(root + edit.path, edit.before)) {
      rebased.push(edit);
      continue;
    }
    const merged = merge && mergeEdit(loadEdit(edit), readBytes(root + edit.path));
    if (merged) rebased.push(merged);
    else conflicts.push(edit.path);
  }
  if (conflicts.length > 0) throw new ConflictError(conflicts);
  return rebased;
}

/** Whether an edit can be written exactly as it is: its path leads to the same file, and that file holds `before`. */
export function appliesExactly(root: string, edit: Edit<Content>): boolean {
  try {
    if (locate(root, edit.path) !== edit.path) return false;
    checkIsFile(root, edit.path);
    rebaseEdits(root, [edit], false);
    return true;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** The edits with their paths spelled as on the disk. */
function locateEdits(root: string, edits: Edit<Content>[], mayEditIndexes: boolean): Edit<Content>[] {
  const seen = new Set<string>();
  return edits.map((edit) => {
    const path = locate(root, edit.path);
    const isAllowedIndex = mayEditIndexes && path.endsWith("/index.md");
    if (isReserved(path) && !isAllowedIndex)
      throw new UserError(`Librarian keeps ${path} itself. Choose another name.`);
    checkIsFile(root, path);
    if (seen.has(path)) throw new UserError(`${path} is named twice in one change. Give each file one edit.`);
    if (edit.after && isConceptPath(path)) checkSize(path, edit.after.length);
    seen.add(path);
    return { ...edit, path };
  });
}

/** Refuses a path at which there is a folder or a special file. A path with nothing at it passes. */
function checkIsFile(root: string, path: string): void {
  if (statOf(root + path)?.isFile() === false) throw new UserError(`${path} is not a file. Choose another name.`);
}

/** The edit applied on top of `current`, or undefined where the two conflict. */
function mergeEdit(edit: Edit, current: Uint8Array | null): Edit | undefined {
  if (sameBytes(current, edit.after)) return { ...edit, before: current };
  if (!edit.before || !edit.after || !current || !/\.md$/i.test(edit.path)) return undefined;
  const after = mergeConcept(edit.before, edit.after, current);
  return after && { ...edit, before: current, after };
}
