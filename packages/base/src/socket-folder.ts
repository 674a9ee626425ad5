import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Makes a temporary folder for a Unix socket, which only this user can enter. */
export function socketFolder(): string {
  // A socket's path is limited to about 100 bytes, so a long temporary folder cannot be used.
  const parent = Buffer.byteLength(tmpdir()) < 70 ? tmpdir() : "/tmp";
  return mkdtempSync(join(parent, "librarian-"));
}
