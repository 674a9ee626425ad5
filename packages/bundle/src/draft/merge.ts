import { decode, encode, ifEncodable } from "@librarian/base/encoding";
import { patchFrontmatter, readFrontmatter } from "@librarian/okf";
import { diff3Merge } from "node-diff3";

/** Beyond this many lines a merge would hold the bundle's lock for too long. */
const MAX_LINES = 20_000;

/**
 * Merges two edits of one concept line by line, or returns undefined where they overlap.
 * `generated` is left out of the comparison; the result has the later of the two.
 */
export function mergeConcept(base: Uint8Array, ours: Uint8Array, theirs: Uint8Array): Uint8Array | undefined {
  const decoded = [ours, base, theirs].map((bytes) => decode(bytes));
  if (decoded.some(({ encoding }) => encoding.lossy)) return undefined;
  const texts = decoded.map(({ text }) => text);
  const stamps = texts.map((text) => readFrontmatter(text).fields.generated as { at?: unknown } | undefined);
  const [generated] = stamps.filter(Boolean).sort((a, b) => String(b?.at).localeCompare(String(a?.at)));
  let versions: string[][];
  try {
    versions = texts.map((text) => (generated ? patchFrontmatter(text, { generated }) : text).split(/(?<=\n)/));
  } catch {
    return undefined;
  }
  const [ourLines = [], baseLines = [], theirLines = []] = versions;
  if (versions.some((lines) => lines.length > MAX_LINES)) return undefined;
  const regions = diff3Merge(ourLines, baseLines, theirLines, { excludeFalseConflicts: true });
  if (regions.some((region) => region.conflict)) return undefined;
  const merged = regions.flatMap((region) => region.ok ?? []).join("");
  // Each side may have added the same key in a different place.
  if (readFrontmatter(merged).error && !readFrontmatter(theirLines.join("")).error) return undefined;
  // If our side changed the encoding, the result has ours. Otherwise it has theirs.
  const reencoded = decode(ours).encoding.charset !== decode(base).encoding.charset;
  return ifEncodable(() => encode(merged, decode(reencoded ? ours : theirs).encoding));
}
