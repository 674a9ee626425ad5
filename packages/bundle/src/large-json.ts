import { isUtf8 } from "node:buffer";
import { readSync } from "node:fs";
import { UserError } from "@librarian/base/errors";

/**
 * Exports and proposals are ordinary JSON, laid out with one file's object a line. A reader that knows the layout
 * holds one such row at a time, so the whole may be larger than the largest string, or than memory.
 */
const ROW_START = Buffer.from('{"path":');
/** The most that one row, or all that is outside the rows, may take. */
const MAX_PART_BYTES = 1.5 * 2 ** 30;

/** The text of `{...head, ...lists}` in parts. The first line holds all of `head`. */
export function* printRows(head: object, lists: Record<string, Iterable<{ path: string }>>): Generator<string> {
  yield JSON.stringify(head).slice(0, -1);
  for (const [name, rows] of Object.entries(lists)) {
    yield `,\n${JSON.stringify(name)}:[`;
    let separator = "\n";
    for (const { path, ...rest } of rows) {
      yield separator + JSON.stringify({ path, ...rest });
      separator = ",\n";
    }
    yield "\n]";
  }
  yield "}\n";
}

/** The `head` of a file that `printRows` wrote, or undefined when it is laid out otherwise. */
export function readHead(descriptor: number): unknown {
  const [first] = linesOf(descriptor);
  return parseOrUndefined(`${first?.bytes.toString().replace(/,\n$/, "")}}`);
}

/**
 * Parses an open JSON file of any layout, and throws `SyntaxError` when it is not JSON. Rows stay on disk: pass each
 * item of a list through `loadRow` while the file is open.
 */
export function readRows(descriptor: number): unknown {
  // Each row is replaced by `{"<placeholder>": <its number>}`, and what remains is small enough to parse whole.
  const placeholder = crypto.randomUUID();
  const rows: Row[] = [];
  const rest: string[] = [];
  let size = 0;
  for (const { bytes, start } of linesOf(descriptor)) {
    if (!isUtf8(bytes)) throw new SyntaxError("it is not UTF-8 text");
    const end = bytes.lastIndexOf("}") + 1;
    if (bytes.subarray(0, ROW_START.length).equals(ROW_START) && parseOrUndefined(bytes.toString("utf8", 0, end))) {
      rest.push(`{"${placeholder}":${rows.length}}${bytes.toString("utf8", end)}`);
      rows.push(new Row(descriptor, start, end));
    } else {
      size += bytes.length;
      checkPartSize(size);
      rest.push(bytes.toString());
    }
  }
  const text = rest.join("").replace(/^\uFEFF/, "");
  return rows.length ? JSON.parse(text, (_key, value) => rows[value?.[placeholder]] ?? value) : JSON.parse(text);
}

/** An item of a list that `readRows` returned. */
export function loadRow(item: unknown): unknown {
  return item instanceof Row ? item.load() : item;
}

/** Whether bytes go into JSON as they are. A zero byte is valid UTF-8, but marks UTF-16 or a binary file. */
export function isText(bytes: Uint8Array | null): boolean {
  return bytes === null || (isUtf8(bytes) && !bytes.includes(0));
}

/** Where a row lies in an open file. */
class Row {
  constructor(
    private readonly descriptor: number,
    private readonly start: number,
    private readonly length: number,
  ) {}

  load(): unknown {
    const bytes = Buffer.allocUnsafe(this.length);
    const length = readSync(this.descriptor, bytes, 0, this.length, this.start);
    return JSON.parse(bytes.toString("utf8", 0, length));
  }
}

/** A file's lines with their line ends, and where each starts. */
function* linesOf(descriptor: number): Generator<{ bytes: Buffer; start: number }> {
  let parts: Buffer[] = [];
  let start = 0;
  for (let position = 0; ; ) {
    const buffer = Buffer.allocUnsafe(position === 0 ? 8192 : 2 ** 20);
    const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, position));
    if (chunk.length === 0) break;
    let from = 0;
    for (let end = chunk.indexOf(10) + 1; end > 0; end = chunk.indexOf(10, from) + 1) {
      yield { bytes: Buffer.concat([...parts, chunk.subarray(from, end)]), start };
      parts = [];
      from = end;
      start = position + end;
    }
    parts.push(chunk.subarray(from));
    position += chunk.length;
    checkPartSize(position - start);
  }
  yield { bytes: Buffer.concat(parts), start };
}

function checkPartSize(size: number): void {
  if (size <= MAX_PART_BYTES) return;
  throw new UserError("JSON over 1.5 GiB must keep one file a line, as `librarian export` writes it.");
}

function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
