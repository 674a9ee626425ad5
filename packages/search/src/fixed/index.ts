export { FixedIndex, type WordIndex } from "./fixed-index.ts";
export { indexDataOf } from "./index-data.ts";
