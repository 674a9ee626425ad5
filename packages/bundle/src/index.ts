export { diffOf } from "./changes/diff.ts";
export type { ChangeRecord } from "./changes/history.ts";
export { type Purged, purge } from "./changes/purge.ts";
export { undo } from "./changes/undo.ts";
export { toConcept } from "./concept.ts";
export { Draft, type DraftOptions, type Patch, type ReadExtent } from "./draft/draft.ts";
export { excerptOf, marksOf, printHits } from "./excerpt.ts";
export { CacheFile, isDamaged } from "./index/cache-file.ts";
export { KnowledgeBase } from "./knowledge-base.ts";
export { linksIn, wantedBy } from "./links.ts";
export {
  INBOX,
  isConceptPath,
  isInbox,
  isPlaybookOrBook,
  isReserved,
  locate,
  locateConcept,
  normalizePath,
  STATE,
} from "./paths.ts";
export { repair } from "./repair.ts";
export { HASH_KEY } from "./sources.ts";
export { ownFolder, stateFolder } from "./state.ts";
export * from "./types.ts";
