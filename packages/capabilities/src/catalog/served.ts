// What reading and ranking know of a catalog. Folders on disk and a snapshot both provide it, so nothing here does I/O.
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { isBinary } from "./content.ts";
import type { Attestation, Provenance, Routing } from "./records.ts";
import type { ReviewStatus } from "./review.ts";

/** The largest file that is loaded or served. */
export const MAX_FILE_BYTES = 16 * 2 ** 20;

export interface ServedFile {
  /** Relative to its capability, with `/`. */
  path: string;
  bytes: number;
  /** An import's file comes from `upstream/`, unless `overrides/` has the same path. */
  layer: "local" | "upstream" | "overrides";
  /** Where it is on disk, if it is. */
  location?: string;
  read(): Uint8Array;
}

export interface ServedCapability {
  id: string;
  namespace: string;
  slug: string;
  name: string;
  description: string;
  tags: string[];
  /** Its `SKILL.md` has `disable-model-invocation`, so no agent is offered it or given it. */
  personOnly: boolean;
  components: ("skill" | "mcp")[];
  files: ServedFile[];
  review: ReviewStatus;
  provenance?: Omit<Provenance, "type" | "contentHash" | "files">;
  attestation?: Pick<Attestation, "reviewedBy" | "reviewedAt">;
  routing?: Routing;
  /** What is wrong in its folder. None of it stops the rest from working. */
  problems: string[];
  /** Where it is on disk, if it is. */
  folder?: string;
}

export interface ServedCatalog {
  /** The capability with this id or `<namespace>/<slug>`. */
  find(name: string): ServedCapability | undefined;
  /** Like `find`, but an unknown id is an error, and so is a skill that only a person may ask for. */
  getForAgent(name: string): ServedCapability;
  /** In id order. `fresh` forces a look at the disk, where there is one. */
  allForAgents(options?: { fresh?: boolean }): ServedCapability[];
}

/** A file's text, whatever its encoding; undefined for a binary file. */
export function textOf(file: ServedFile): string | undefined {
  const bytes = file.read();
  return isBinary(file.path, bytes) ? undefined : readText(bytes);
}

/** One file of a capability. Only listed files can be named, so no path leads outside. */
export function fileOf<File extends ServedFile>(capability: ServedCapability & { files: File[] }, path: string): File {
  const { id, provenance } = capability;
  const files: File[] = capability.files;
  const wanted = path.replace(/^\.?\//, "").normalize();
  const file =
    files.find((file) => file.path.normalize() === wanted) ??
    files.find((file) => file.path.normalize().toLowerCase() === wanted.toLowerCase());
  if (file) return file;
  const skipped = provenance?.skippedAssets.find((asset) => asset.path === wanted);
  const cause = skipped ? `did not import ${wanted} (${skipped.reason})` : `has no file "${clip(path, 200)}"`;
  throw new UserError(
    `${id} ${cause}. Its files: ${clip(files.map((file) => file.path).join(", "), 1500)}`,
    "not-found",
  );
}
