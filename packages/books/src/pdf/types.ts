/** A rectangle in points, with y growing downwards. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** One character of a page. */
export interface Glyph extends Box {
  text: string;
  /** The y of the line that it stands on. */
  baseline: number;
  /** The size of its font, in points. */
  size: number;
}

/** Characters that follow one another on a baseline with no wide gap: a line of a column, or a cell of a table. */
export interface Run extends Box {
  text: string;
  /** The width of each character, when all have the same. */
  pitch?: number;
}

/** A line of a page, in reading order. */
export interface Line extends Run {
  /** Whether a gap, or a jump to another column, comes before it. */
  opensParagraph: boolean;
}

/** One entry of a book's outline. */
export interface OutlineEntry {
  title: string;
  /** 1 for a top-level entry. */
  level: number;
  /** The position of its first page in the file, from 1. */
  page: number;
}

export interface PdfPage {
  /** Empty when the page holds no text. */
  text: string;
  /** The number printed on the page, when that is not its position in the file. */
  label?: string;
}

/** Everything that is kept of a PDF. */
export interface PdfText {
  title?: string;
  author?: string;
  outline: OutlineEntry[];
  pages: PdfPage[];
  /** The pages that are too damaged to be read. Their text is empty. */
  damaged: number[];
  /** The pages from which a key or a password was taken out. */
  redacted: number[];
}

/** Called with the number of pages read so far. */
export type Progress = (done: number, total: number) => void;
