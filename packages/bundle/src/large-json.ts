/**
 * Exports and proposals are ordinary JSON that may be larger than memory. The contents of files are written and read
 * a piece at a time, and only what surrounds them is held whole.
 */
import { isUtf8 } from "node:buffer";
import { fstatSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { UserError } from "@librarian/base/errors";

const PIECE_BYTES = 768 * 1024;
const SPACE = 0x20;
const QUOTE = 0x22;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

/** A file's content as a value in a row. Without an `encoding` it must be text. */
export class FileText {
  constructor(
    private readonly pieces: Iterable<Uint8Array>,
    private readonly encoding?: "base64",
  ) {}

  *print(): Generator<string> {
    const decoder = new StringDecoder(this.encoding);
    yield '"';
    for (const bytes of this.pieces) {
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
        yield JSON.stringify(decoder.write(bytes.subarray(at, at + PIECE_BYTES))).slice(1, -1);
      }
    }
    yield `${decoder.end()}"`;
  }
}

/** The text of `{...head, ...lists}` in parts. The first line holds all of `head`, and each row has a line. */
export function* printRows(head: object, lists: Record<string, Iterable<object>>): Generator<string> {
  yield JSON.stringify(head).slice(0, -1);
  for (const [name, rows] of Object.entries(lists)) {
    yield `,\n${JSON.stringify(name)}:[`;
    let separator = "\n";
    for (const row of rows) {
      yield* printRow(separator, row);
      separator = ",\n";
    }
    yield "\n]";
  }
  yield "}\n";
}

function* printRow(prefix: string, row: object): Generator<string> {
  let text = `${prefix}{`;
  let separator = "";
  for (const [key, value] of Object.entries(row)) {
    if (value === undefined) continue;
    text += `${separator}${JSON.stringify(key)}:`;
    separator = ",";
    for (const piece of value instanceof FileText ? value.print() : [JSON.stringify(value)]) {
      text += piece;
      if (text.length < PIECE_BYTES) continue;
      yield text;
      text = "";
    }
  }
  yield `${text}}`;
}

/** The `head` of a file that `printRows` wrote, or undefined when it is laid out otherwise. */
export function readHead(descriptor: number): unknown {
  for (let size = 8192; ; size *= 8) {
    const bytes = readRange(descriptor, 0, size);
    const end = bytes.indexOf(",\n");
    if (end < 0 && bytes.length === size) continue;
    try {
      return JSON.parse(`${bytes.toString("utf8", 0, end)}}`);
    } catch {
      return undefined;
    }
  }
}

/**
 * Parses an open JSON file of any layout, and throws `SyntaxError` when it is not JSON. The strings under `keys` stay
 * on disk as `StoredString`s, to be read while the file is open. The rest may take `maxBytes`.
 */
export function readLargeJson(descriptor: number, keys: string[], maxBytes = Number.POSITIVE_INFINITY): unknown {
  // Each such string is replaced by `{"<placeholder>": <its number>}`, and what remains is parsed whole.
  const placeholder = crypto.randomUUID();
  const strings: StoredString[] = [];
  const rest: string[] = [];
  let restBytes = 0;
  const keep = (start: number, end: number): void => {
    restBytes += end - start;
    if (restBytes > maxBytes) {
      throw new UserError(`This JSON holds over ${maxBytes / 2 ** 20} MiB besides the contents of files. Split it.`);
    }
    const bytes = readRange(descriptor, start, end);
    if (!isUtf8(bytes)) throw new SyntaxError("it is not UTF-8 text");
    rest.push(bytes.toString());
  };
  let position = 0;
  for (const { start, end } of stringsUnder(descriptor, keys)) {
    keep(position, start - 1);
    rest.push(`{"${placeholder}":${strings.length}}`);
    strings.push(new StoredString(descriptor, start, end));
    position = end + 1;
  }
  keep(position, fstatSync(descriptor).size);
  const text = rest.join("").replace(/^\uFEFF/, "");
  return strings.length ? JSON.parse(text, (_key, value) => strings[value?.[placeholder]] ?? value) : JSON.parse(text);
}

/** How files go into JSON: as they are when all are text. A zero byte is valid UTF-8, but marks UTF-16 or binary. */
export function encodingOf(...files: Iterable<Uint8Array>[]): "base64" | undefined {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for (const pieces of files) {
      for (const bytes of pieces) {
        if (bytes.includes(0)) return "base64";
        decoder.decode(bytes, { stream: true });
      }
      decoder.decode();
    }
    return undefined;
  } catch (error) {
    if (error instanceof TypeError) return "base64";
    throw error;
  }
}

/** A JSON string in an open file. `start` and `end` lie inside its quotes. */
export class StoredString {
  constructor(
    private readonly descriptor: number,
    private readonly start: number,
    private readonly end: number,
  ) {}

  /** Its size in the file, which its text in UTF-8 never exceeds. */
  get size(): number {
    return this.end - this.start;
  }

  /** Its text, in pieces that split no character. Throws `SyntaxError` when it is not valid JSON. */
  *pieces(): Generator<string> {
    for (let at = this.start; at < this.end; ) {
      let bytes = readRange(this.descriptor, at, Math.min(at + PIECE_BYTES, this.end));
      if (bytes.length === 0) throw new SyntaxError("it is cut short");
      if (bytes.length === PIECE_BYTES) bytes = bytes.subarray(0, lastBoundary(bytes));
      if (!isUtf8(bytes)) throw new SyntaxError("it is not UTF-8 text");
      yield JSON.parse(`"${bytes}"`);
      at += bytes.length;
    }
  }
}

/** A place near the end of a piece of a JSON string that is inside no character, escape or pair of escapes. */
function lastBoundary(bytes: Buffer): number {
  const startsEscape = (at: number): boolean => {
    let first = at;
    while (bytes[first - 1] === BACKSLASH) first--;
    return bytes[at] === BACKSLASH && (at - first) % 2 === 0;
  };
  const isLowSurrogate = (at: number): boolean => /^\\ud[c-f]/i.test(bytes.toString("latin1", at, at + 4));
  // An escape takes up to six bytes and a pair twelve, so `last` is inside none unless one starts in this stretch.
  const last = bytes.length - 6;
  for (let at = last; at > last - 12; at--) if (startsEscape(at) && !isLowSurrogate(at)) return at;
  let at = last;
  while (at > last - 3 && (bytes.readUint8(at) & 0xc0) === 0x80) at--;
  return at;
}

/** Where the string values of some keys lie in a JSON file, without their quotes. */
function* stringsUnder(descriptor: number, keys: string[]): Generator<{ start: number; end: number }> {
  const longestKey = Math.max(...keys.map((key) => key.length));
  const isWanted = ({ start, end }: { start: number; end: number }): boolean =>
    end - start <= longestKey && keys.includes(readRange(descriptor, start, end).toString());
  let key = { start: 0, end: 0 };
  for (const string of stringsIn(descriptor)) {
    if (string.followsColon && isWanted(key)) yield string;
    key = string;
  }
}

function* stringsIn(descriptor: number): Generator<{ start: number; end: number; followsColon: boolean }> {
  const buffer = Buffer.allocUnsafe(PIECE_BYTES);
  /** Where the string that is open starts, or -1 between strings. */
  let start = -1;
  let followsColon = false;
  let isEscaped = false;
  for (let position = 0, length = 1; length > 0; position += length) {
    length = readSync(descriptor, buffer, 0, buffer.length, position);
    for (let at = 0; at < length; at++) {
      const byte = buffer[at] as number;
      if (start < 0) {
        if (byte === QUOTE) start = position + at + 1;
        else if (byte > SPACE) followsColon = byte === COLON;
      } else if (isEscaped || byte === BACKSLASH) {
        isEscaped = !isEscaped;
      } else if (byte === QUOTE) {
        yield { start, end: position + at, followsColon };
        start = -1;
        followsColon = false;
      }
    }
  }
  if (start >= 0) throw new SyntaxError("it ends inside a string");
}

function readRange(descriptor: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
}
