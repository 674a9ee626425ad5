import { UserError } from "./errors.ts";
import { forModel } from "./model-text.ts";
import { wholeCharacter } from "./text.ts";

/** The size of a tool result unless more is asked for, in characters. */
export const PAGE_CHARS = 10_000;
/** No tool result is larger than this, in characters: some clients cut out the middle of one that is. */
export const MAX_RESULT_CHARS = 40_000;

export interface Page {
  text: string;
  /** The offset at which the next page starts, when there is one. */
  next?: number;
  total: number;
}

/** One page of a long text. It ends at a line where it can, and never inside a character. */
export function page(text: string, offset = 0, size = PAGE_CHARS): Page {
  if (offset > text.length) {
    throw new UserError(`offset ${offset} is past the end (${text.length} characters). Use a smaller offset.`);
  }
  if (text.length - offset <= size) return { text: text.slice(offset), total: text.length };
  const line = text.lastIndexOf("\n", offset + size - 1) + 1;
  const next = line > offset + size / 2 ? line : wholeCharacter(text, offset + size);
  return { text: text.slice(offset, next), next, total: text.length };
}

/** A page for a model, followed by the line that tells it how to go on. Secrets are masked before the page is cut. */
export function pageWithHint(text: string, offset = 0, size = PAGE_CHARS): string {
  return withHint(page(forModel(text), offset, size), offset);
}

/** The text of a page that starts at `offset`, followed by the line that says how to go on. */
export function withHint(part: Page, offset = 0): string {
  if (part.next === undefined) return part.text;
  return `${part.text}\n[Characters ${offset} to ${part.next} of ${part.total}. Continue with offset ${part.next}.]`;
}
