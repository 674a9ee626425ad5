import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { codeOf } from "@librarian/base/errors";
import { signatureOf } from "@librarian/base/files";
import { isCredentialFile } from "@librarian/base/secrets/credential-files";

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

/** How many links in a row are followed within a source. */
export const MAX_LINK_DEPTH = 2;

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
 * The files under a folder, in path order. A symlink counts only when it names a file inside that folder or, where the
 * folder is part of a `source`, a file or folder inside that.
 * It uses no glob, because it runs for every capability in a list and must report each entry that it leaves out.
 */
export function listFiles(folder: string, source?: string): Listing {
  const listing: Listing = { files: [], refused: [] };
  const visit = (path: string, linksAbove: number): void => {
    const location = join(folder, path);
    try {
      const own = path === "" ? statSync(location) : lstatSync(location);
      const isLink = own.isSymbolicLink();
      const stats = isLink ? linkTarget(location, folder, source) : own;
      if (stats?.isDirectory() && (!isLink || (source && linksAbove < MAX_LINK_DEPTH))) {
        for (const name of readdirSync(location).sort()) {
          const child = path === "" ? name : `${path}/${name}`;
          if (!isSafePath(name)) listing.refused.push({ path: child, reason: "unsafe-path" });
          else if (!isExcluded(name)) visit(child, linksAbove + Number(isLink));
        }
      } else if (stats?.isFile()) listing.files.push({ path, location, bytes: stats.size, stamp: signatureOf(stats) });
      else listing.refused.push({ path, reason: isLink ? "symlink" : "unreadable" });
    } catch (error) {
      if (codeOf(error) !== "ENOENT") listing.refused.push({ path, reason: "unreadable" });
    }
  };
  visit("", 0);
  return listing;
}

/**
 * Whether a source's link may be followed, given both paths from the source's top. It must not lead to an excluded
 * path, to a folder above itself, or to an `mcp.json` under another name, which would be served unmasked.
 */
export function mayFollow(link: string, target: string): boolean {
  const unmasks = basename(target) === "mcp.json" && basename(link) !== "mcp.json";
  return isSafePath(target) && !isExcluded(target) && !link.startsWith(`${target}/`) && !unmasks;
}

function linkTarget(link: string, folder: string, source?: string): Stats | undefined {
  try {
    const target = realpathSync(link);
    const place = join(realpathSync(dirname(link)), basename(link));
    const tops = [folder, ...(source ? [source] : [])].map((top) => realpathSync(top));
    return tops.some((top) => mayFollow(relative(top, place), relative(top, target))) ? statSync(target) : undefined;
  } catch {
    return undefined;
  }
}
