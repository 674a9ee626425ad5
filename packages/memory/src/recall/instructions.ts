// Loaded before `tools/list` is answered, so it reads the saved overview and opens no bundle.
import { clip } from "@librarian/base/text";
import { readSavedPins } from "@librarian/bundle/overview";
import { BLOCK_CHARS, plainLine, printBlock, quote } from "./block.ts";

/** The pins' share of the 2,000 bytes of `instructions`. */
const PIN_BYTES = 900;
/** Kept free for the line that counts the pins which do not fit. */
const COUNT_BYTES = 60;
const MIN_TEXT_CHARS = 120;

/** The pins of a project and the global ones, for a server's `instructions`. Undefined when there are none. */
export function pinsForInstructions(root: string, project: string | undefined): string | undefined {
  const pins = readSavedPins(root, project);
  if (pins.length === 0) return undefined;
  let room = PIN_BYTES - BLOCK_CHARS - COUNT_BYTES;
  const lines: string[] = [];
  for (const [at, { path, pin, text }] of pins.entries()) {
    const head = plainLine(`${path} (${pin === "agent" ? "pinned by an agent" : "pinned"})`);
    const quoted = quote(text);
    const share = Math.max(room / (pins.length - at) - Buffer.byteLength(head) - 5, MIN_TEXT_CHARS);
    const bytesPerChar = Buffer.byteLength(quoted) / Math.max(quoted.length, 1);
    const line = `${head}\n${clip(quoted, Math.floor(share / Math.max(bytesPerChar, 1)))}`;
    if (Buffer.byteLength(line) >= room) continue;
    room -= Buffer.byteLength(line) + 1;
    lines.push(line);
  }
  if (lines.length < pins.length)
    lines.push(`${pins.length - lines.length} more did not fit: \`librarian brief\` prints them.`);
  return printBlock(lines);
}
