export { type ConceptChange, conceptHistory } from "./changes/concept-history.ts";
export { diffOf } from "./changes/diff.ts";

export { invert } from "./changes/invert.ts";
export { pastMoves } from "./changes/past-moves.ts";
export { successorsOf } from "./changes/successors.ts";
export { pathsBlockingUndo, undo, undoneChanges } from "./changes/undo.ts";
export { toConcept } from "./concept.ts";
export { linkedNames } from "./draft/dependent-edits.ts";
export { Draft, type Patch, type ReadExtent } from "./draft/draft.ts";
export { markDeprecated, markStillTrue } from "./draft/marks.ts";
export { mergeTexts } from "./draft/merge.ts";
export { agentPin, waitingPinWarning } from "./draft/pins.ts";
export type { Clash, MergePart } from "./draft/three-way.ts";
export { CacheFile, isDamaged } from "./index/cache-file.ts";
export { periodOf } from "./index/period.ts";
export { KnowledgeBase } from "./knowledge-base.ts";
export { type Count, layoutInScope } from "./layout.ts";
export { linkName, linksIn, linkTarget } from "./links.ts";
export {
  INBOX,
  isConceptPath,
  isInbox,
  isInboxNote,
  isPlaybookOrBook,
  isReserved,
  locate,
  locateConcept,
  normalizePath,
  originalOf,
  STATE,
  TRACES,
} from "./paths.ts";
export { conceptPage, trustLabels } from "./print/concepts.ts";
export { CHARS_PER_HIT, printHits } from "./print/hits.ts";
export { isInScope, isSameProject } from "./project.ts";
export { repair } from "./repair.ts";
export { HASH_KEY } from "./sources.ts";
export { gitIgnoredFolder, readCached, stateFolder } from "./state.ts";
export * from "./types.ts";
