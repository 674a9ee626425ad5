export type { Meaning } from "./meaning/meaning.ts";
export { meaningNote } from "./note.ts";
export { toPassages } from "./passages.ts";
export { SearchIndex } from "./search-index.ts";
export { snippet } from "./snippet.ts";
export { INDEX_VERSION } from "./tables.ts";
export { terms } from "./terms.ts";
export type { Filter, Hit, Passage, Query, Results, SearchDocument } from "./types.ts";
export { words } from "./words.ts";
