import type { Receipts } from "./inherit.ts";

const HEADING = "# librarian-inherited v1";
const LINE = new RegExp(`^${HEADING}\\b(.*)\\r?\\n?`, "m");

/** Receipts as a comment line, for files that have no room for a key of ours. */
export function receiptLine(receipts: Receipts): string {
  const entries = Object.entries(receipts).map(([name, fingerprint]) => ` ${name}:${fingerprint}`);
  return entries.length > 0 ? `${HEADING}${entries.join("")}\n` : "";
}

/** Takes the receipt line, if there is one, out of a file's text. */
export function splitReceipts(text: string): { receipts: Receipts; rest: string } {
  const entries = LINE.exec(text)?.[1]?.matchAll(/(\w+):(\w+)/g) ?? [];
  return {
    receipts: Object.fromEntries(Array.from(entries, ([, name, fingerprint]) => [name, fingerprint])),
    rest: text.replace(LINE, ""),
  };
}
