import { toConcept } from "../concept.ts";
import { isConceptPath } from "../paths.ts";
import type { Concept, Edit } from "../types.ts";

/** An edit of a concept with both versions parsed. `null` is absent. */
export interface ConceptEdit extends Omit<Edit, "before" | "after"> {
  before: Concept | null;
  after: Concept | null;
}

/** Parses the edits of concepts, and leaves out those of other files. */
export function conceptEditsOf(edits: Edit[]): ConceptEdit[] {
  return edits
    .filter(({ path }) => isConceptPath(path))
    .map((edit) => ({
      ...edit,
      before: edit.before && toConcept(edit.path, edit.before),
      after: edit.after && toConcept(edit.path, edit.after),
    }));
}
