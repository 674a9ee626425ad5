import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, sep } from "node:path";
import { isCredentialFile } from "@librarian/base/credential-files";
import { codeOf } from "@librarian/base/errors";
import { signatureOf } from "@librarian/base/files";

/** A regular file found under a folder. */
export interface DiskFile {
  /** Relative to the folder, with `/`. */
  path: string;
  /** Where it is on disk. */
  location: string;
  bytes: number;
  /** Changes whenever the content may have. */
  stamp: string;
}

export interface Listing {
  files: DiskFile[];
  /** What was passed over, and why. */
  refused: { path: string; reason: "symlink" | "unsafe-path" | "unreadable" }[];
}

const GENERATED_NAME = /^(\.git|\.DS_Store|\.venv|node_modules|__pycache__)$/i;

/** Whether a path is never imported or served: credentials, and what tools generate, such as `node_modules`. */
export function isExcluded(path: string): boolean {
  return isCredentialFile(path) || path.split("/").some((name) => GENERATED_NAME.test(name));
}

/** Whether a relative path stays under its folder on every system and fits on one line. */
export function isSafePath(path: string): boolean {
  return path.split("/").every((name) => !/^\.{0,2}$|[\\\p{Cc}\ufffd]/u.test(name) && Buffer.byteLength(name) <= 255);
}

/**
 * The files under a folder, in path order. A symlink counts only when it names a file inside that folder.
 * It uses no glob, because it runs for every capability in a list and must report each entry that it leaves out.
 */
export function listFiles(folder: string): Listing {
  const listing: Listing = { files: [], refused: [] };
  const visit = (path: string): void => {
    const location = join(folder, path);
    try {
      const stats = path === "" ? statSync(location) : lstatSync(location);
      if (stats.isDirectory()) {
        for (const name of readdirSync(location).sort()) {
          const child = path === "" ? name : `${path}/${name}`;
          if (!isSafePath(name)) listing.refused.push({ path: child, reason: "unsafe-path" });
          else if (!isExcluded(name)) visit(child);
        }
        return;
      }
      const file = stats.isSymbolicLink() ? linkedFile(folder, location) : stats;
      if (!file?.isFile()) listing.refused.push({ path, reason: stats.isSymbolicLink() ? "symlink" : "unreadable" });
      else listing.files.push({ path, location, bytes: file.size, stamp: signatureOf(file) });
    } catch (error) {
      if (codeOf(error) !== "ENOENT") listing.refused.push({ path, reason: "unreadable" });
    }
  };
  visit("");
  return listing;
}

function linkedFile(folder: string, link: string): Stats | undefined {
  try {
    const target = realpathSync(link);
    const inside = realpathSync(folder) + sep;
    return target.startsWith(inside) && !isExcluded(target.slice(inside.length)) ? statSync(target) : undefined;
  } catch {
    return undefined;
  }
}
