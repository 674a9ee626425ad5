import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { blobId } from "../catalog/content.ts";
import { writeJson } from "../catalog/json-file.ts";
import type { Provenance } from "../catalog/records.ts";
import type { Offer } from "./offer.ts";

/** The paths in `upstream/` that hold something of the user's: neither what was imported nor what is on offer. */
export function localEdits(folder: string, record: Provenance | undefined, offer: Offer): string[] {
  const upstream = join(folder, "upstream");
  const stats = lstatSync(upstream, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? ["."] : [];
  const known = new Set([...(record?.files ?? []), ...offer.files].map(({ path, sha }) => `${path}:${sha}`));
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
export function install(folder: string, offer: Offer, keepOld: boolean): string | undefined {
  const [upstream, incoming] = [join(folder, "upstream"), join(folder, ".incoming")];
  rmSync(incoming, { recursive: true, force: true });
  try {
    for (const { path, content } of offer.files) {
      const file = join(incoming, "new", path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content, { flag: "wx" });
    }
    const stamp = new Date().toISOString().replace(/[-:.]/g, "");
    const old = keepOld ? join(folder, `upstream.edited-${stamp}`) : join(incoming, "old");
    if (lstatSync(upstream, { throwIfNoEntry: false })) renameSync(upstream, old);
    renameSync(join(incoming, "new"), upstream);
    writeJson(join(folder, "SOURCE.json"), offer.provenance);
    return keepOld ? old : undefined;
  } finally {
    rmSync(incoming, { recursive: true, force: true });
  }
}
