import { lstatSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { privateModeIn } from "@librarian/base/private-files";
import { blobId } from "../../catalog/content.ts";
import { writeJson } from "../../catalog/json-file.ts";
import type { Provenance } from "../../catalog/records.ts";
import type { Incoming } from "./incoming.ts";

/** The paths in `upstream/` that the user has edited or added: they match neither the import nor the source. */
export function localEdits(folder: string, record: Provenance | undefined, incoming: Incoming): string[] {
  const upstream = join(folder, "upstream");
  const stats = lstatSync(upstream, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? ["."] : [];
  const known = new Set([...(record?.files ?? []), ...incoming.files].map(({ path, sha }) => `${path}:${sha}`));
  return readdirSync(upstream, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => ({ entry, path: relative(upstream, join(entry.parentPath, entry.name)) }))
    .filter(({ path }) => !/(^|\/)(\.DS_Store$|__pycache__\/)/.test(path))
    .filter(({ entry, path }) => !entry.isFile() || !known.has(`${path}:${blobId(readFileSync(join(upstream, path)))}`))
    .map(({ path }) => path)
    .sort();
}

/**
 * Replaces `upstream/` and `SOURCE.json`, and nothing else in the folder. Files are written without the right to run.
 * With `keepOld`, the old `upstream/` is renamed instead of removed, and its new name is returned.
 * If this is interrupted, the next sync finishes it.
 */
export function install(folder: string, incoming: Incoming, keepOld: boolean): string | undefined {
  const upstream = join(folder, "upstream");
  const staging = join(folder, ".incoming");
  rmSync(staging, { recursive: true, force: true });
  try {
    for (const { path, content } of incoming.files) {
      const file = join(staging, "new", path);
      writeFileSync(file, content, { flag: "wx", mode: privateModeIn(dirname(file)) });
    }
    const stamp = new Date().toISOString().replace(/[-:.]/g, "");
    const old = keepOld ? join(folder, `upstream.edited-${stamp}`) : join(staging, "old");
    if (lstatSync(upstream, { throwIfNoEntry: false })) renameSync(upstream, old);
    renameSync(join(staging, "new"), upstream);
    writeJson(join(folder, "SOURCE.json"), incoming.provenance);
    return keepOld ? old : undefined;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
