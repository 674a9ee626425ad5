export { FixedIndex, type WordIndex } from "./fixed-index.ts";
export { type IndexData, indexDataOf } from "./index-data.ts";
