import { rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn, readBytes } from "@librarian/base/files";
import { isCredentialFile } from "@librarian/base/secrets/credential-files";
import { blobId, contentHash } from "../../catalog/content.ts";
import { isSafePath } from "../../catalog/files.ts";
import { writeJson } from "../../catalog/json-file.ts";
import type { IdOwner } from "./compare.ts";

/**
 * Deletes the credential files that an earlier import copied, and takes them out of its `SOURCE.json`. It does so
 * whatever the source's update policy. A file that the user has changed since is theirs: it stays, and is never served.
 */
export function removeCopiedCredentials(owner: IdOwner): void {
  const { folder, record } = owner;
  const copied = record?.files?.filter(({ path }) => isCredentialFile(path) && isSafePath(path)) ?? [];
  if (!record?.files || copied.length === 0) return;
  const copies = namesIn(folder).filter((name) => /^upstream(?:$|\.edited-)/.test(name));
  for (const { path, sha } of copied) {
    for (const file of copies.map((copy) => join(folder, copy, path))) {
      const bytes = readBytes(file);
      if (bytes && blobId(bytes) === sha) rmSync(file);
    }
  }
  const files = record.files.filter((file) => !copied.includes(file));
  const blobs = files.flatMap(({ path, sha }) => (sha ? [{ path, sha }] : []));
  owner.record = { ...record, files, contentHash: contentHash(blobs) };
  writeJson(join(folder, "SOURCE.json"), owner.record);
}
