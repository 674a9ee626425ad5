/** How a file's text was stored. `mixed` is UTF-8 with stray single bytes, as when two editors have saved one file. */
export interface Encoding {
  charset: "utf-8" | "utf-16le" | "utf-16be" | "windows-1252" | "mixed";
  bom: boolean;
}

export interface Decoded {
  /** The text without its byte order mark. Line ends are as they were. */
  text: string;
  encoding: Encoding;
}

const UTF8: Encoding = { charset: "utf-8", bom: false };
/** Bytes 0x80 to 0x9F of Windows-1252. Every other byte is its own code point. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
/** One well-formed UTF-8 sequence of two or more bytes, in a string of bytes. */
const SEQUENCE =
  /[\xC2-\xDF][\x80-\xBF]|(?:\xE0[\xA0-\xBF]|[\xE1-\xEC\xEE\xEF][\x80-\xBF]|\xED[\x80-\x9F])[\x80-\xBF]|(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF]{2}/;
/** In `mixed` text a stray byte stands as a lone surrogate, so that it can be written back. */
const STRAY = /([\uDC80-\uDCFF])/gu;

/** Reads any bytes as text, such that `encode` gives the same bytes back. */
export function decode(input: Uint8Array): Decoded {
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.byteLength);
  const wide = utf16Charset(bytes);
  if (wide) return withoutBom((wide === "utf-16be" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le"), wide);
  try {
    return withoutBom(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes), "utf-8");
  } catch {
    const raw = bytes.toString("latin1");
    if (!SEQUENCE.test(raw)) return withoutBom(fromWindows1252(raw), "windows-1252");
    const text = raw.replace(new RegExp(`${SEQUENCE.source}|[\\x80-\\xFF]`, "g"), (run) =>
      run.length > 1 ? Buffer.from(run, "latin1").toString() : String.fromCharCode(0xdc00 + run.charCodeAt(0)),
    );
    return withoutBom(text, "mixed");
  }
}

/** Writes text in a file's encoding. Text that Windows-1252 cannot hold becomes UTF-8, so no letter is lost. */
export function encode(text: string, encoding: Encoding = UTF8): Uint8Array {
  const whole = encoding.bom ? `\uFEFF${text}` : text;
  switch (encoding.charset) {
    case "utf-8":
      return Buffer.from(whole);
    case "utf-16le":
      return Buffer.from(whole, "utf16le");
    case "utf-16be":
      return Buffer.from(whole, "utf16le").swap16();
    case "mixed":
      return Buffer.concat(
        whole.split(STRAY).map((part, i) => (i % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))),
      );
    case "windows-1252": {
      const narrow = whole.replace(/[^\0-\xFF]/g, (letter) => String.fromCharCode(0x80 + WINDOWS_1252.indexOf(letter)));
      const bytes = Buffer.from(narrow, "latin1");
      return decode(bytes).text === whole ? bytes : Buffer.from(whole);
    }
  }
}

/** Any bytes as text to show or search. To change a file, use `editBytes`. */
export function readText(bytes: Uint8Array): string {
  const { text, encoding } = decode(bytes);
  if (encoding.charset !== "mixed") return text;
  return text.replace(STRAY, (stray) => fromWindows1252(String.fromCharCode(stray.charCodeAt(0) - 0xdc00)));
}

/** Applies a text edit to a file's bytes, keeping its encoding and byte order mark. */
export function editBytes(bytes: Uint8Array, edit: (text: string) => string): Uint8Array {
  const { text, encoding } = decode(bytes);
  return encode(edit(text), encoding);
}

/** The line end that a text uses first. */
export function eolOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
}

/** The text with every line end as `eol`. */
export function withEol(text: string, eol = "\n"): string {
  return text.replace(/\r\n|\r|\n/g, eol);
}

function withoutBom(text: string, charset: Encoding["charset"]): Decoded {
  const bom = text.startsWith("\uFEFF");
  return { text: bom ? text.slice(1) : text, encoding: { charset, bom } };
}

function fromWindows1252(raw: string): string {
  return raw.replace(/[\x80-\x9F]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
}

/** UTF-16 shows by its byte order mark, or by a zero in every other byte of its first letters. */
function utf16Charset(bytes: Buffer): "utf-16le" | "utf-16be" | undefined {
  if (bytes.length % 2) return undefined;
  const [a, b, c, d] = bytes.subarray(0, 4);
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return undefined;
}
