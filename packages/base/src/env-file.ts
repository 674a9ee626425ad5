import { parseEnv } from "node:util";

/** A noncharacter, which no text holds. It stands in for a `#` that starts no comment. */
const PLAIN_HASH = "\uFDD0";

/** The values of a `.env` file. As in a shell, a `#` inside a word is part of it: `C#/notes` is a folder. */
export function parseEnvFile(text: string): Record<string, string> {
  const marked = text.replace(/(?<=[^\s"'`#])#+/g, (hashes) => PLAIN_HASH.repeat(hashes.length));
  const entries = Object.entries(parseEnv(marked));
  return Object.fromEntries(entries.map(([name, value = ""]) => [name, value.replaceAll(PLAIN_HASH, "#")]));
}
