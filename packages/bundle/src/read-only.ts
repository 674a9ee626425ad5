// The part of this package that loads quickly: nothing here can change a concept.
export { isDamaged } from "./index/cache-file.ts";
export { resembles } from "./index/waiting-notes.ts";
export { isConflictPath, isInboxNote, PLAYBOOK_AND_BOOK_TYPES, STATE } from "./paths.ts";
export { trustLabels } from "./print/concepts.ts";
export { haveSameReaders, isInScope, isSameProject } from "./project.ts";
export { indexFileOf, ReadOnlyBundle } from "./read-only-bundle.ts";
export { quoteFragment } from "./sources.ts";
export { stateFolder } from "./state.ts";
export { ReadOnlyNotes } from "./team/read-only-notes.ts";
export { isRepoPath } from "./team/repo-paths.ts";
export type { Concept, ConceptHit } from "./types.ts";
