import type { Committed } from "@librarian/bundle";
import type { ConceptPage as Concept, Merge } from "../../../../src/routes/api-types.ts";
import { ApiError } from "../../kit/api.ts";
import { navigate, pathHref, post, type Query, toast } from "../../kit/index.ts";
import { newEdit, type UnsavedEdit, useUnsavedEdits, withLineFeeds } from "./unsaved-edits.ts";

/** The edit of one concept, and the ways to merge and save it. `edit` is undefined until the concept has loaded. */
export function useEdit(path: string, { data: concept, error }: Query<Concept>) {
  const edits = useUnsavedEdits();
  const typed = edits.get(path);
  const isAbsent = error?.status === 404;
  const untouched = (): UnsavedEdit | undefined => {
    if (isAbsent) return newEdit({ type: "Note", title: path.replace(/^.*\/|\.md$/gi, "") });
    const text = withLineFeeds(concept?.raw ?? "");
    return concept && { hash: concept.hash, base: text, text };
  };
  const edit = typed ?? untouched();

  const update = (changes: Partial<UnsavedEdit>): void => {
    const next = edit && { ...edit, ...changes };
    edits.set(path, next?.text === next?.base && !next?.summary ? undefined : next);
  };
  const leave = (to = path): void => {
    edits.set(path);
    navigate(pathHref(to));
  };

  /** Makes a merged text the edit of the stored version, and goes with it to where the concept is now. */
  const rebase = (merge: Merge, text: string): UnsavedEdit => {
    const rebased = { hash: merge.hash, base: merge.stored, text, summary: edit?.summary };
    if (merge.path !== path && edits.get(merge.path)) {
      throw new Error(`This concept has moved to ${merge.path}. Save or discard your other edit of it there first.`);
    }
    edits.set(path);
    edits.set(merge.path, rebased);
    if (merge.path !== path) navigate(pathHref(merge.path, "edit"), { replace: true });
    return rebased;
  };

  /** Merges the edit with what is stored now. Where they clash it resolves to undefined, and `edit.merge` has them. */
  const merge = async (): Promise<(UnsavedEdit & { path: string }) | undefined> => {
    const merged = await post<Merge>("/api/merge", { path, raw: { base: edit?.base, edited: edit?.text } });
    if (merged.parts.every((part) => typeof part === "string")) {
      return { ...rebase(merged, merged.parts.join("")), path: merged.path };
    }
    update({ merge: { ...merged, settled: {} } });
    return undefined;
  };

  /** Saves the edit, merged with whatever was written meanwhile. A deleted concept is written again only `asNew`. */
  const save = async ({ keepSecrets = false, asNew = false }): Promise<void> => {
    if (!edit) return;
    const send = async ({ path, hash, text, summary }: UnsavedEdit & { path: string }, done: string): Promise<void> => {
      const { warnings } = await post<Committed>("/api/concept", { path, hash, raw: text, summary, keepSecrets });
      toast(done, warnings);
      edits.set(path);
      leave(path);
    };
    try {
      await send({ ...edit, path, hash: asNew ? null : edit.hash }, "Saved.");
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      const merged = await merge();
      if (merged) await send(merged, "Saved, merged with the change that was made meanwhile.");
    }
  };

  const movedOn = typed !== undefined && (concept ? concept.hash !== typed.hash : isAbsent && typed.hash !== null);
  return { edit, isTyped: typed !== undefined, movedOn, update, leave, rebase, merge, save };
}
