import { isUtf8 } from "node:buffer";
import { UserError } from "./errors.ts";

type Charset = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

/** How a file's text was stored. */
export interface Encoding {
  charset: Charset;
  bom: boolean;
  /** The file holds bytes that mean nothing in its charset, so its text cannot be written back. */
  lossy: boolean;
}

export interface Decoded {
  /** The text without its byte order mark. Line ends are as they were. */
  text: string;
  encoding: Encoding;
}

/** A text cannot be written in its file's encoding without damage. */
export class EncodingError extends UserError {
  constructor(cause: string) {
    super(`Nothing was changed: ${cause}. Save the file as UTF-8 in an editor, then try again.`);
  }
}

const UTF8: Encoding = { charset: "utf-8", bom: false, lossy: false };
const BYTE_ORDER_MARKS: [Charset, number[]][] = [
  ["utf-8", [0xef, 0xbb, 0xbf]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
];

/** Reads any bytes as text. A byte order mark decides; else valid UTF-8 is UTF-8, and the rest is Windows-1252. */
export function decode(input: Uint8Array): Decoded {
  const [marked, mark = []] = BYTE_ORDER_MARKS.find(([, bytes]) => bytes.every((byte, i) => input[i] === byte)) ?? [];
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.byteLength).subarray(mark.length);
  const charset = marked ?? (isUtf8(bytes) ? "utf-8" : "windows-1252");
  const text = toText(bytes, charset);
  const lossy = charset === "utf-8" ? !isUtf8(bytes) : !toBytes(text, charset).equals(bytes);
  return { text, encoding: { charset, bom: marked !== undefined, lossy } };
}

/** Writes text in a file's encoding. Throws `EncodingError` rather than lose a letter or change a byte. */
export function encode(text: string, { charset, bom, lossy }: Encoding = UTF8): Uint8Array {
  if (lossy) throw new EncodingError(`the file holds bytes that are not ${charset}, and an edit would lose them`);
  const bytes = toBytes(bom ? `\uFEFF${text}` : text, charset);
  if (charset === "windows-1252" && toText(bytes, charset) !== text) {
    throw new EncodingError("the file is not UTF-8, and Windows-1252, as which it is read, cannot hold the new text");
  }
  return bytes;
}

/** Any bytes as text to show or search. To change a file, use `editBytes`. */
export function readText(bytes: Uint8Array): string {
  return decode(bytes).text;
}

/** Applies a text edit to a file's bytes, keeping its encoding and byte order mark. It may throw `EncodingError`. */
export function editBytes(bytes: Uint8Array, edit: (text: string) => string): Uint8Array {
  const { text, encoding } = decode(bytes);
  const edited = edit(text);
  return edited === text ? bytes : encode(edited, encoding);
}

/** The result of `edit`, or undefined when its file's encoding cannot hold it. For edits that may be left out. */
export function ifEncodable<T>(edit: () => T): T | undefined {
  try {
    return edit();
  } catch (error) {
    if (error instanceof EncodingError) return undefined;
    throw error;
  }
}

/** The line end that a text uses first. */
export function eolOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
}

/** The text with every line end as `eol`. */
export function withEol(text: string, eol = "\n"): string {
  return text.replace(/\r\n|\r|\n/g, eol);
}

function toText(bytes: Buffer, charset: Charset): string {
  return charset === "utf-8" ? bytes.toString() : iconv().decode(bytes, charset, { stripBOM: false });
}

function toBytes(text: string, charset: Charset): Buffer {
  return charset === "utf-8" ? Buffer.from(text) : iconv().encode(text, charset);
}

/** Loaded by the first file that is not UTF-8, so that start-up does not wait for it. */
function iconv(): typeof import("iconv-lite") {
  return require("iconv-lite");
}
