import { posix } from "node:path";
import { namesIn, readBytes } from "@librarian/base/files";
import { clip } from "@librarian/base/text";
import { type IndexEntry, MAX_CONCEPT_BYTES } from "@librarian/okf";
import { entryOf } from "../concept.ts";
import { isConceptPath, isHidden, statOf } from "../paths.ts";
import type { Entry } from "../types.ts";

/** How a concept is listed in its folder's `index.md`. */
export function conceptEntry({ path, title, description, type }: Entry): IndexEntry {
  return { path, title, description, group: clip(type, 80) || "Concepts" };
}

/** How a folder is listed in its parent's `index.md`. `indexPath` is the folder's own index. */
export function folderEntry(indexPath: string): IndexEntry {
  return { path: indexPath, title: posix.basename(posix.dirname(indexPath)), description: "", group: "Subdirectories" };
}

/** The entries for a folder's concepts and indexed subfolders as they are on disk, except the paths in `skipped`. */
export function entriesOnDisk(root: string, folder: string, skipped: Set<string>): IndexEntry[] {
  const names = namesIn(root + folder).filter((name) => !isHidden(name));
  return names.sort().flatMap((name) => {
    const path = posix.join(folder, name);
    const stat = statOf(root + path);
    if (stat?.isDirectory()) {
      const indexPath = `${path}/index.md`;
      return statOf(root + indexPath) && !skipped.has(indexPath) ? [folderEntry(indexPath)] : [];
    }
    if (!stat?.isFile() || !isConceptPath(path) || skipped.has(path) || stat.size > MAX_CONCEPT_BYTES) return [];
    try {
      const bytes = readBytes(root + path) ?? new Uint8Array();
      return [conceptEntry(entryOf(path, bytes))];
    } catch {
      return []; // `librarian status` reports a file that cannot be read.
    }
  });
}
