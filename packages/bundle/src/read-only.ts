// The part of this package that loads quickly: nothing here can change a concept.
export { isDamaged } from "./index/cache-file.ts";
export { isConflictPath, isInboxNote, PLAYBOOK_AND_BOOK_TYPES, STATE } from "./paths.ts";
export { trustLabels } from "./print-concepts.ts";
export { isInScope, isSameProject } from "./project.ts";
export { indexFileOf, ReadOnlyBundle } from "./read-only-bundle.ts";
export { stateFolder } from "./state.ts";
export type { Concept, ConceptHit } from "./types.ts";
