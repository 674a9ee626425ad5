export { CacheFile, isDamaged } from "./cache-file.ts";
export { toConcept } from "./concept.ts";
export { diffOf } from "./diff.ts";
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
export { ownFolder, stateFolder } from "./state.ts";
export * from "./types.ts";
export { undo } from "./undo.ts";
