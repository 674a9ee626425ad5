import { pageWithHint } from "@librarian/base/paging";
import { oneLine } from "@librarian/base/text";

/** The size of a result, in bytes: clients count those, and a CJK character takes three. */
export const RESULT_BYTES = 10_000;

/** The size of a text as UTF-8. */
export function byteLength(text: string): number {
  return Buffer.byteLength(text);
}

/** The text, cut to at most `bytes` with an ellipsis. */
export function clipBytes(text: string, bytes: number): string {
  if (byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes - 3)));
  return `${text.slice(0, read).trimEnd()}…`;
}

/** The first sentence of a description, on one line and within `bytes`. */
export function firstSentence(text: string, bytes: number): string {
  const paragraph = oneLine(
    text
      .replace(/^\s*#.*\n/gm, "")
      .trim()
      .split(/\n\s*\n/)[0] ?? "",
  );
  return clipBytes(/^.{20,}?(?:(?<!\b(?:e\.g|i\.e|etc|vs))[.!?](?= |$)|。)/.exec(paragraph)?.[0] ?? paragraph, bytes);
}

/** As many of the items as fit in `bytes`, then the line that `more` makes of the number left out. */
export function fitItems(items: string[], bytes: number, more: (left: number) => string, gap = "\n"): string {
  const whole = items.join(gap);
  if (byteLength(whole) <= bytes) return whole;
  let room = bytes - byteLength(more(items.length));
  const shown: string[] = [];
  for (const item of items) {
    const part = shown.length === 0 ? clipBytes(item, room - gap.length) : item;
    room -= byteLength(part) + gap.length;
    if (room < 0) break;
    shown.push(part);
  }
  const left = items.length - shown.filter((part, at) => part === items[at]).length;
  return [...shown, more(left)].join(gap);
}

/** Splits `bytes` among parts of the given sizes: small ones get all they need, and large ones share the rest. */
export function splitBudget(sizes: number[], bytes: number): number[] {
  let room = bytes;
  let left = sizes.length;
  for (const size of sizes.toSorted((a, b) => a - b)) {
    if (size > room / left) return sizes.map((own) => Math.min(own, Math.floor(room / left)));
    room -= size;
    left--;
  }
  return sizes;
}

/** How many characters from `offset` on make `bytes`, for paging text in any script. */
export function pageSize(text: string, offset: number, bytes = RESULT_BYTES - 100): number {
  return Math.max(2, new TextEncoder().encodeInto(text.slice(offset), new Uint8Array(bytes)).read);
}

/** The parts that are not empty, with a blank line between them. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** One page of a long text, with a hint that gives the offset of the next. */
export function paged(text: string, offset = 0): string {
  return pageWithHint(
    text,
    offset,
    offset === 0 && byteLength(text) <= RESULT_BYTES ? text.length : pageSize(text, offset),
  );
}
