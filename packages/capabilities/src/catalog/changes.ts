import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { readText } from "@librarian/base/encoding";
import { sameBytes } from "@librarian/base/files";
import { maskedDeclaration } from "../upstreams/declaration.ts";
import type { Capability } from "./capability.ts";
import { isBinary } from "./content.ts";
import { listFiles } from "./files.ts";
import { reviewedCopy, reviewStatusOf } from "./review.ts";

/** A file's text before and after, as it may be shown. `null` is absent. */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
  /** Why the texts do not show the whole change. */
  summary?: string;
}

/** The bytes of each file under a folder, by `prefix` and its path. */
export function contentsOf(folder: string, prefix = ""): Map<string, Uint8Array> {
  return new Map(listFiles(folder).files.map(({ path, location }) => [prefix + path, readFileSync(location)]));
}

/** The files that differ, in path order. */
export function changesBetween(before: Map<string, Uint8Array>, after: Map<string, Uint8Array>): FileChange[] {
  const paths = [...new Set([...before.keys(), ...after.keys()])].sort();
  const changed = paths.filter((path) => !sameBytes(before.get(path) ?? null, after.get(path) ?? null));
  return changed.map((path) => ({
    path,
    before: shownText(path, before.get(path)),
    after: shownText(path, after.get(path)),
    summary: isDeclaration(path) ? "Its literal values are hidden here, and may have changed too." : undefined,
  }));
}

/** What has changed since an import was reviewed. Undefined when no copy of the reviewed files was kept. */
export function changesSinceReview({ folder, attestation, provenance }: Capability): FileChange[] | undefined {
  const copy = reviewedCopy(folder);
  if (reviewStatusOf(copy, attestation, provenance) !== "reviewed") return undefined;
  const layers = (top: string) =>
    new Map(["upstream/", "overrides/"].flatMap((layer) => [...contentsOf(join(top, layer), layer)]));
  return changesBetween(layers(copy), layers(folder));
}

const isDeclaration = (path: string) => posix.basename(path) === "mcp.json";

function shownText(path: string, bytes: Uint8Array | undefined): string | null {
  if (!bytes) return null;
  if (isDeclaration(path)) return maskedDeclaration(path, bytes);
  // A diff takes a text with a NUL for binary.
  return isBinary(path, bytes) ? "\0" : readText(bytes);
}
