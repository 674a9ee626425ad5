import { UserError } from "@librarian/base/errors";
import { indexDataOf } from "@librarian/search/fixed";
import { documentsOf } from "../finding/documents.ts";
import { SNAPSHOT_VERSION, type Snapshot, type StoredCapability, toServed } from "./format.ts";

/**
 * Cloudflare takes a Worker of 64 MiB, but gives it 128 MB of memory. That must hold the snapshot's text, the data
 * parsed from it, which can be twice as large, and the calls under way.
 */
const MAX_SNAPSHOT_BYTES = 24 * 2 ** 20;

/** The JSON of a snapshot of these capabilities. One that Cloudflare could not run is refused. */
export function serializeSnapshot(capabilities: StoredCapability[]): string {
  const contentSize = capabilities.reduce((sum, capability) => sum + sizeOf(capability), 0);
  if (contentSize > MAX_SNAPSHOT_BYTES) throw tooLarge(contentSize, "before it is indexed", capabilities);
  const index = indexDataOf(capabilities.map(toServed).flatMap(documentsOf));
  const snapshot: Snapshot = { version: SNAPSHOT_VERSION, capabilities, index };
  // A single letter beyond Latin-1 would double the memory that the whole text takes.
  const json = JSON.stringify(snapshot).replace(/[\u0080-\uffff]/g, escapeCodeUnit);
  if (json.length > MAX_SNAPSHOT_BYTES) throw tooLarge(json.length, "with its index", capabilities);
  return json;
}

function escapeCodeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function sizeOf({ files }: StoredCapability): number {
  return files.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
}

function tooLarge(size: number, stage: string, capabilities: StoredCapability[]): UserError {
  const largest = capabilities.toSorted((a, b) => sizeOf(b) - sizeOf(a)).slice(0, 5);
  const named = largest.map((capability) => `${capability.id} (${mebibytes(sizeOf(capability))})`);
  return new UserError(
    `The catalog is too large for a Cloudflare Worker's memory, so nothing was written. It takes ${mebibytes(size)} ${stage}, and the limit is ${mebibytes(MAX_SNAPSHOT_BYTES)}. Leave some out with --exclude <id>. The largest: ${named.join(", ")}.`,
  );
}

function mebibytes(bytes: number): string {
  return `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;
}
