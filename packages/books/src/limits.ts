/** The largest PDF that is read. A 1,000-page colour scan is about half of it. */
export const MAX_PDF_BYTES = 2 ** 30;
export const MAX_PAGES = 20_000;
/** The most text in one book, which leaves its concept room for headings. 2,400 pages of a manual hold about 4 MiB. */
export const MAX_TEXT_BYTES = 28 * 2 ** 20;

/** The remedy for a file that is over a limit. */
export const SPLIT_IT = "Split it, as with `qpdf --split-pages=1000 in.pdf part.pdf`, and add the parts.";

export const DEFAULT_HITS = 8;
export const MAX_HITS = 40;
export const MAX_QUERY_CHARS = 10_000;
/** One reading holds at most this many pages, and this many characters of their text. */
export const MAX_READ_PAGES = 25;
export const MAX_READ_CHARS = 30_000;
