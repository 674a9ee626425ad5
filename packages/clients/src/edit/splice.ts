/** A stretch of a text, from `start` up to but not including `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Changes one format's text. `path` leads to a key of a table that exists. */
export interface Editor {
  insert(text: string, path: string[], value: unknown): string;
  replace(text: string, path: string[], value: unknown): string;
  remove(text: string, path: string[]): string;
  /** Edits of one item of a list that stays non-empty, which keep the list's layout and comments. */
  items?: {
    append(text: string, path: string[], item: unknown): string;
    replace?(text: string, path: string[], index: number, item: unknown): string;
    remove(text: string, path: string[], index: number): string;
  };
}

export function splice(text: string, start: number, end: number, inserted = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Where the line ends, before its line break. */
export function lineEnd(text: string, offset: number): number {
  const found = text.slice(offset).search(/\r?\n/);
  return found < 0 ? text.length : offset + found;
}

/** The white space that opens the line. */
export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";
}

/** Removes the lines that a span touches, and the line break that `insert` put before them. */
export function removeLines(text: string, span: Span): string {
  const start = lineStart(text, span.start);
  const end = lineEnd(text, span.end);
  if (start === 0) return text.slice(end).replace(/^\r?\n/, "");
  return text.slice(0, start).replace(/\r?\n$/, "") + text.slice(end);
}

/** Adds lines at the end. A text that ended without a line break still does. */
export function appendLines(text: string, lines: string, eol: string): string {
  const ending = text === "" ? eol : /\r?\n$/.exec(text)?.[0];
  return ending ? text + lines + ending : text + eol + lines;
}
