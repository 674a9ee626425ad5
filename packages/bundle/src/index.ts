export { CacheFile, isDamaged } from "./cache-file.ts";
export { toConcept } from "./concept.ts";
export { diffOf } from "./diff.ts";
export { Draft, type DraftOptions, type Patch } from "./draft.ts";
export { excerptOf, marksOf, printHits } from "./excerpt.ts";
export { actionOf, type ChangeRecord } from "./history.ts";
export { KnowledgeBase } from "./knowledge-base.ts";
export { linksIn, nameOf, resolveLink, wantedBy } from "./links.ts";
export {
  INBOX,
  isConceptPath,
  isHidden,
  isInbox,
  isReserved,
  isShelfType,
  locate,
  locateConcept,
  normalizePath,
  SHELF_TYPES,
  STATE,
} from "./paths.ts";
export { type Purged, purge } from "./purge.ts";
export { repair } from "./repair.ts";
export { HASH_KEY, hashOfPart } from "./sources.ts";
export { stampGenerated } from "./stamp.ts";
export { ownFolder, stateFolder } from "./state.ts";
export * from "./types.ts";
export { undo } from "./undo.ts";
