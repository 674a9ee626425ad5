import { decode, encode, ifEncodable } from "@librarian/base/encoding";
import { findBlock, outline, patchFrontmatter, readFrontmatter } from "@librarian/okf";
import { type MergePart, mergeThreeWay } from "./three-way.ts";

/** Merges two edits of one concept's file as `mergeTexts` does, or returns undefined where they clash. */
export function mergeConcept(base: Uint8Array, ours: Uint8Array, theirs: Uint8Array): Uint8Array | undefined {
  const original = decode(base);
  const our = decode(ours);
  const their = decode(theirs);
  if ([original, our, their].some(({ encoding }) => encoding.lossy)) return undefined;
  const parts = mergeTexts(original.text, our.text, their.text);
  if (parts.some((part) => typeof part !== "string")) return undefined;
  const merged = parts.join("");
  // Each side may have added the same key in a different place.
  if (readFrontmatter(merged).error && !readFrontmatter(their.text).error) return undefined;
  // If our side changed the encoding, the result has ours. Otherwise it has theirs.
  const reencoded = our.encoding.charset !== original.encoding.charset;
  return ifEncodable(() => encode(merged, reencoded ? our.encoding : their.encoding));
}

/**
 * Merges two edits of one concept's text: prose down to words, frontmatter and code by lines.
 * `generated` is left out of the comparison; the result has the latest.
 */
export function mergeTexts(base: string, ours: string, theirs: string): MergePart[] {
  const stamps = [ours, base, theirs].map((text) => readFrontmatter(text).fields.generated as { at?: unknown } | null);
  const [generated] = stamps.filter(Boolean).sort((a, b) => String(b?.at).localeCompare(String(a?.at)));
  const original = withStamp(base, generated);
  const bodyStart = findBlock(original)?.bodyStart ?? 0;
  const { code } = outline(original, bodyStart);
  const isProse = (start: number, end: number): boolean =>
    start >= bodyStart && end > start && !code.some(([from, to]) => start < to && from < end);
  return mergeThreeWay(original, { ours: withStamp(ours, generated), theirs: withStamp(theirs, generated) }, isProse);
}

/** A text whose frontmatter cannot be edited stays as it is, so its `generated` is compared like any other line. */
function withStamp(text: string, generated: unknown): string {
  try {
    return generated ? patchFrontmatter(text, { generated }) : text;
  } catch {
    return text;
  }
}
