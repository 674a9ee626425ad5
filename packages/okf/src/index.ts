export { type Meta, type ParsedConcept, parseConcept, printConcept } from "./concept.ts";
export { appendText, replaceBody, replaceSection } from "./edit.ts";
export { findFieldLinks } from "./field-links.ts";
export { instant, instantOf, listOf } from "./field-values.ts";
export { type Fields, findBlock, readFrontmatter } from "./frontmatter.ts";
export { patchFrontmatter, repairFrontmatter } from "./frontmatter-edit.ts";
export {
  customEntryTexts,
  emptyIndex,
  type IndexEntry,
  isTooDeepToList,
  removeIndexEntries,
  setIndexEntries,
} from "./index-file.ts";
export { inlineTags } from "./inline-tags.ts";
export { MAX_CONCEPT_BYTES, MAX_TAG_LEVELS, MAX_TAGS } from "./limits.ts";
export {
  blankCodeAndComments,
  escapeHtml,
  findLinks,
  type Link,
  linkedPath,
  markdownLink,
  rewriteLinks,
  toHref,
} from "./links.ts";
export { addLogEntry, type LogEntry, logEntries, removeLogEntries } from "./log.ts";
export { findHeading, type Heading, outline, sections } from "./outline.ts";
export { type Pin, pinFields } from "./pins.ts";
export { lineAt, type Problem, reservedFileProblems } from "./problems.ts";
export { replaceText } from "./replace-text.ts";
export { reservedProse } from "./reserved-prose.ts";
export { contentHash, keepReviews } from "./reviews.ts";
export { resourcesOf, withoutPosition } from "./sources.ts";
