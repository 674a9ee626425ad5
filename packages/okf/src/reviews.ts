import { withEol } from "@librarian/base/encoding";
import { sha256 } from "@librarian/base/hash";
import { type Fields, readFrontmatter } from "./frontmatter.ts";

/** The hash that ties a review to what was reviewed: the body and every field but `verified` and `generated`. */
export function contentHash(fields: Fields, body: string): string {
  const keys = Object.keys(fields).filter((key) => !/^(?:verified|generated)$/i.test(key));
  const content = [keys.sort().map((key) => [key, fields[key]]), withEol(body).trim()];
  return `sha256:${sha256(JSON.stringify(content)).slice(0, 16)}`;
}

/** `after`, with the reviews that held for `before` holding still. For edits that change no meaning, such as a move's. */
export function keepReviews(before: string, after: string): string {
  if (before === after) return after;
  const old = readFrontmatter(before);
  const oldHash = contentHash(old.fields, before.slice(old.block?.bodyStart));
  if (!after.includes(oldHash)) return after;
  const { fields, block } = readFrontmatter(after);
  const body = after.slice(block?.bodyStart);
  return after.slice(0, block?.bodyStart ?? 0).replaceAll(oldHash, contentHash(fields, body)) + body;
}
