import type { ChangeHeader } from "../types.ts";
import { readRecordIfWhole } from "./history.ts";
import { findChanges } from "./history-index.ts";

/** A change of one concept, and the `path` that the concept had after it. */
export interface ConceptChange extends ChangeHeader {
  path: string;
  movedFrom?: string;
}

/** The changes at a located path, newest first, and then those of the same concept under its earlier names. */
export function* conceptHistory(root: string, path: string, movedBy?: string): Generator<ConceptChange> {
  for (const header of findChanges(root, path, movedBy)) {
    const created = header.files.some((file) => file.path === path && file.action === "create");
    const mayMove = created && header.files.length > 1;
    const edits = mayMove ? readRecordIfWhole(root, header.id)?.edits : undefined;
    const movedFrom = edits?.find((edit) => edit.path === path)?.movedFrom;
    yield { ...header, path, movedFrom };
    if (movedFrom) return yield* conceptHistory(root, movedFrom, header.id);
    // Whatever had an earlier name before this concept did is another concept.
    if (created && movedBy && !header.undoes) return;
  }
}
