export { instant, listOf, type Meta, type ParsedConcept, type Problem, parseConcept, printConcept } from "./concept.ts";
export { appendText, replaceBody, replaceSection, replaceText } from "./edit.ts";
export { type Fields, findBlock, readFrontmatter } from "./frontmatter.ts";
export { patchFrontmatter, repairFrontmatter } from "./frontmatter-edit.ts";
export { customEntryTexts, emptyIndex, type IndexEntry, removeIndexEntries, setIndexEntries } from "./index-file.ts";
export { MAX_CONCEPT_BYTES } from "./limits.ts";
export { findLinks, type Link, linkedPath, markdownLink, rewriteLinks, toHref } from "./links.ts";
export { addLogEntry, type LogEntry, logEntries, removeLogEntries } from "./log.ts";
export { findHeading, type Heading, outline, sections } from "./outline.ts";
