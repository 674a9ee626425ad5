import { entryOf } from "../concept.ts";
import { isConceptPath } from "../paths.ts";
import type { Content, Edit, Entry } from "../types.ts";
import { loadContent } from "./payloads.ts";

/** An edit of a concept with what each version says of itself, and without their text. `null` is absent. */
export interface ConceptEdit extends Omit<Edit, "before" | "after"> {
  before: Entry | null;
  after: Entry | null;
}

/** Parses the edits of concepts, and leaves out those of other files. */
export function conceptEditsOf(edits: Edit<Content>[]): ConceptEdit[] {
  return edits
    .filter(({ path }) => isConceptPath(path))
    .map((edit) => ({
      ...edit,
      before: edit.before && entryOf(edit.path, loadContent(edit.before)),
      after: edit.after && entryOf(edit.path, loadContent(edit.after)),
    }));
}
