import { rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn, readBytes } from "@librarian/base/files";
import { CHANGES } from "../changes/history.ts";
import { PAYLOADS } from "../changes/payloads.ts";
import { statOf } from "../paths.ts";
import { PROPOSALS } from "./file.ts";

/** How history records and proposals name a version. Inside a file's text the quotes are escaped, and do not match. */
const REFERENCE = /"(?:payload|beforeHash|afterHash)":\s*"([0-9a-f]{64})"/g;

/**
 * Deletes the payloads that no proposal or history record names. A damaged file keeps those that it still names. The
 * caller holds the bundle's lock. With no payloads, it reads nothing.
 */
export function removeUnusedPayloads(root: string): void {
  if (!statOf(root + PAYLOADS)?.isDirectory()) return;
  const unused = new Set(namesIn(root + PAYLOADS));
  const files = [PROPOSALS, CHANGES].flatMap((folder) =>
    namesIn(root + folder).map((name) => join(root, folder, name)),
  );
  for (const file of files) {
    if (unused.size === 0) return;
    const text = statOf(file)?.isDirectory() ? "" : (readBytes(file)?.toString("latin1") ?? "");
    for (const [, hash = ""] of text.matchAll(REFERENCE)) unused.delete(hash);
  }
  for (const name of unused) rmSync(join(root, PAYLOADS, name), { force: true });
}
