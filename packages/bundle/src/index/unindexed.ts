import { posix } from "node:path";
import { signatureOf } from "@librarian/base/files";
import { entriesIn } from "@librarian/base/private-files";
import type { Exclusions } from "../exclusions.ts";
import { isConceptPath, isHidden } from "../paths.ts";
import type { BundleIndex } from "./bundle-index.ts";
import { statIfAllowed } from "./file-record.ts";

/** What an index has missed. */
export interface Unindexed {
  /** The concepts' files that are not as the index has them, newest first. */
  files: { path: string; size: number; modified: number }[];
  /** Whether a sweep would find something, or would make the next look quicker. */
  isSweepDue: boolean;
}

/**
 * Compares the disk with an index, and changes neither. With `everyFile` false it takes a millisecond or two, as it
 * lists only the indexed folders in which a name has come or gone since the last sweep, and the new folders in those.
 */
export function findUnindexed(root: string, index: BundleIndex, exclusions: Exclusions, everyFile: boolean): Unindexed {
  const known = everyFile ? new Set(["/"]) : indexedFolders(index);
  const folders = everyFile ? ["/"] : changedFolders(root, index, known);
  const files: Unindexed["files"] = [];
  for (const folder of folders) {
    for (const entry of entriesIn(root + folder)) {
      const path = `${folder === "/" ? "" : folder}/${entry.name}`;
      if (isHidden(entry.name) || known.has(path) || exclusions.has(path, entry.isDirectory())) continue;
      if (entry.isDirectory()) folders.push(path);
      const stat = entry.isFile() && isConceptPath(path) && statIfAllowed(root + path);
      if (!stat || index.signature(path)?.startsWith(signatureOf(stat))) continue;
      files.push({ path, size: stat.size, modified: stat.mtimeMs });
    }
  }
  files.sort((a, b) => b.modified - a.modified);
  return { files, isSweepDue: files.length > 0 || (!everyFile && folders.length > 0) };
}

/** The indexed folders in which a name has come or gone since the last recorded sweep. */
export function changedFolders(root: string, index: BundleIndex, folders = indexedFolders(index)): string[] {
  const sweptAt = index.sweptAt();
  return [...folders].filter((folder) => (statIfAllowed(root + folder)?.ctimeMs ?? 0) >= sweptAt);
}

/** The folders that hold a concept, at any depth. */
function indexedFolders(index: BundleIndex): Set<string> {
  const all = new Set(["/", ...index.folders()]);
  for (const folder of all) all.add(posix.dirname(folder));
  return all;
}
