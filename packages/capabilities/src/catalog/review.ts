import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { writePrivately } from "@librarian/base/private-files";
import { blobId, contentHash } from "./content.ts";
import { type DiskFile, listFiles } from "./files.ts";
import { writeJson } from "./json-file.ts";
import type { Attestation, Provenance } from "./records.ts";

export type ReviewStatus = "local" | "unreviewed" | "reviewed" | "review-required";

/** The parts of a capability that a review is about. */
interface Reviewable {
  id: string;
  folder: string;
  review: ReviewStatus;
}

/** Each file with the blob id of the bytes that it holds now. */
export function blobsOf(files: DiskFile[]): { path: string; sha: string }[] {
  return files.map(({ path, location }) => ({ path, sha: blobId(readFileSync(location)) }));
}

/** Both layers of an import. An override's path starts with a slash, which no upstream path can. */
function blobsOnDisk(folder: string): { path: string; sha: string }[] {
  const layer = (name: string) => blobsOf(listFiles(join(folder, name)).files);
  return [...layer("upstream"), ...layer("overrides").map(({ path, sha }) => ({ path: `/overrides/${path}`, sha }))];
}

/** The hash that a review of this import would attest now. */
export function hashOnDisk(capability: Reviewable): string {
  if (capability.review === "local") throw new UserError(`${capability.id} is your own, so it needs no review.`);
  return contentHash(blobsOnDisk(capability.folder));
}

/** Whether an import's attestation still covers the bytes on disk. */
export function reviewStatusOf(folder: string, attestation?: Attestation, provenance?: Provenance): ReviewStatus {
  if (!attestation) return "unreviewed";
  const blobs = blobsOnDisk(folder);
  // A hash that MCPIMP wrote may also count the assets that it listed but did not download.
  const skipped = (provenance?.skippedAssets ?? []).flatMap(({ path, sha }) => (sha ? [{ path, sha }] : []));
  const hashes = [contentHash(blobs), contentHash([...blobs, ...skipped])];
  return hashes.includes(attestation.reviewedContentHash) ? "reviewed" : "review-required";
}

/** Whether the capability's current files still need a person's review. */
export function awaitsReview({ review }: Reviewable): boolean {
  return review === "unreviewed" || review === "review-required";
}

/**
 * Records that a person has read an import. `shown` is the hash of what they were shown: if the files have changed
 * since, nothing is recorded. Only the command line calls this, never a page or a tool.
 */
export function attest(capability: Reviewable, reviewer: string, shown: string): Attestation {
  if (reviewer.trim() === "") throw new UserError("A review needs a name. Pass --reviewer <name>.");
  if (hashOnDisk(capability) !== shown) {
    throw new UserError(`The files of ${capability.id} do not have the hash ${shown}. Read them again.`, "conflict");
  }
  const attestation: Attestation = {
    schemaVersion: 1,
    status: "reviewed",
    reviewedContentHash: shown,
    reviewedAt: new Date().toISOString(),
    reviewedBy: reviewer.trim(),
  };
  keepReviewedCopy(capability.folder);
  writeJson(join(capability.folder, "REVIEW.json"), attestation);
  return attestation;
}

/** Where the files are kept as they were reviewed, so that a later change can be shown. */
export function reviewedCopy(folder: string): string {
  return join(folder, ".reviewed");
}

/** Copies both layers of an import to `reviewedCopy`. Call it only while they are the reviewed ones. */
export function keepReviewedCopy(folder: string): void {
  const copy = reviewedCopy(folder);
  rmSync(copy, { recursive: true, force: true });
  for (const layer of ["upstream", "overrides"]) {
    for (const { path, location } of listFiles(join(folder, layer)).files) {
      writePrivately(join(copy, layer, path), readFileSync(location));
    }
  }
}
