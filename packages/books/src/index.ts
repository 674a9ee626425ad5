export { checkBooks, checkReader } from "./checks.ts";
export { Library } from "./library.ts";
export { pdfsAt } from "./source.ts";
export type * from "./types.ts";
export { addedText, contentsText, listText, readingText, resultsText, searchModeText } from "./wording.ts";
