// Labelled lines. `⟦…⟧` marks a secret, and a line without it is harmless. `\n` is a line break. Whatever has the shape
// of a token is made when the file is read, so that no scanner takes the file for a leak: `{a32}` is 32 letters and
// digits (see ALPHABETS), `{uuid}` a UUID and `{pem}` a private key block.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

export interface LabelledLine {
  text: string;
  /** Undefined for a harmless line. */
  secret?: { start: number; end: number };
}

const DIGITS = "0123456789";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();
const ALPHABETS: Record<string, string> = {
  a: LOWER + UPPER + DIGITS,
  b: `${LOWER + UPPER + DIGITS}+/`,
  d: DIGITS,
  h: `${DIGITS}abcdef`,
  l: LOWER + DIGITS,
  u: UPPER + DIGITS,
};
const KEY_LABEL = ["RSA", "PRIVATE", "KEY-----"].join(" ");

export function readLabelled(file: string): LabelledLine[] {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line && !line.startsWith("# ")).map((line) => label(expand(line)));
}

function expand(line: string): string {
  return line
    .replaceAll("{uuid}", "{h8}-{h4}-{h4}-{h4}-{h12}")
    .replaceAll("{pem}", `-----BEGIN ${KEY_LABEL}\n{b64}\n{b64}\n-----END ${KEY_LABEL}`)
    .replaceAll("\\n", "\n")
    .replace(/\{([abdhlu])(\d+)\}/g, (_slot, letter: string, length: string, at: number) => {
      const alphabet = ALPHABETS[letter] ?? "";
      const bytes = createHash("shake256", { outputLength: Number(length) })
        .update(line + at)
        .digest();
      return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
    });
}

function label(marked: string): LabelledLine {
  const start = marked.indexOf("⟦");
  const text = marked.replace(/[⟦⟧]/g, "");
  return start < 0 ? { text } : { text, secret: { start, end: marked.indexOf("⟧") - 1 } };
}
