export { checkBooks, checkReader } from "./doctor.ts";
export { Library } from "./library.ts";
export { pdfsAt } from "./pdf-files.ts";
export {
  addedText,
  contentsText,
  listText,
  readingText,
  rereadText,
  resultsText,
  searchModeText,
} from "./result-text.ts";
export type * from "./types.ts";
