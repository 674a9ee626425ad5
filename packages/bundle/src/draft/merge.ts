import { decode, encode, ifEncodable } from "@librarian/base/encoding";
import { patchFrontmatter, readFrontmatter } from "@librarian/okf";
import { diff3Merge, diffIndices } from "node-diff3";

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
  const merged = mergeLines(baseLines, ourLines, theirLines)?.join("");
  if (merged === undefined) return undefined;
  // Each side may have added the same key in a different place.
  if (readFrontmatter(merged).error && !readFrontmatter(theirLines.join("")).error) return undefined;
  // If our side changed the encoding, the result has ours. Otherwise it has theirs.
  const reencoded = decode(ours).encoding.charset !== decode(base).encoding.charset;
  return ifEncodable(() => encode(merged, decode(reencoded ? ours : theirs).encoding));
}

function mergeLines(base: string[], ours: string[], theirs: string[]): string[] | undefined {
  const regions = diff3Merge(ours, base, theirs, { excludeFalseConflicts: true });
  const parts = regions.map(({ ok, conflict }) => (conflict ? joinNeighbours(conflict.o, conflict.a, conflict.b) : ok));
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

/** To diff3, edits of neighbouring lines conflict. This joins them, unless they share a line or add at one place. */
function joinNeighbours(base: string[], ours: string[], theirs: string[]): string[] | undefined {
  const hunks = [...diffIndices(base, ours), ...diffIndices(base, theirs)]
    .map(({ buffer1: [start, length], buffer2Content }) => ({ start, end: start + length, lines: buffer2Content }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const parts: string[][] = [];
  let done = 0;
  for (const [at, { start, end, lines }] of hunks.entries()) {
    const addsAtSamePlace = hunks[at - 1]?.start === end;
    if (start < done || addsAtSamePlace) return undefined;
    parts.push(base.slice(done, start), lines);
    done = end;
  }
  const joined = [...parts, base.slice(done)].flat();
  // A last line without a line end cannot have another after it.
  return joined.slice(0, -1).every((line) => line.endsWith("\n")) ? joined : undefined;
}
