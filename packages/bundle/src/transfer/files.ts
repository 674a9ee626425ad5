import { readdirSync } from "node:fs";
import { messageOf, UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { readLargeFile } from "../changes/payloads.ts";
import { checkSize } from "../concept.ts";
import type { Exclusions } from "../exclusions.ts";
import { isConceptPath, isHidden, normalizePath, statOf } from "../paths.ts";

/** The largest file that is not a concept. */
const MAX_FILE_BYTES = 256 * 2 ** 20;

/** A file that was left out of an import or an export, and why. */
export interface Skipped {
  path: string;
  reason: string;
}

/**
 * The sorted paths of the files under a folder that a bundle could hold. Hidden files and folders are in `hidden`, and all
 * else is in `skipped` with its reason, so that a replacing import does not take it for deleted. A glob cannot do this: it
 * does not say which folders it could not read, and `**` matches no name that holds a line separator.
 */
export function listFiles(
  root: string,
  exclusions?: Exclusions,
): { paths: string[]; hidden: string[]; skipped: Skipped[] } {
  const hidden: string[] = [];
  const paths: string[] = [];
  const skipped: Skipped[] = [];
  const visit = (path: string): void => {
    try {
      normalizePath(path);
      const stat = statOf(root + path);
      exclusions?.check(path, stat?.isDirectory());
      if (stat?.isDirectory()) {
        for (const name of readdirSync(root + path)) {
          if (isHidden(name)) hidden.push(`${path}/${name}`);
          else visit(`${path}/${name}`);
        }
      } else if (stat?.isFile()) {
        checkFileSize(path, stat.size);
        paths.push(path);
      } else if (stat) skipped.push({ path, reason: "It is a symbolic link or a special file." });
      else if (path) skipped.push({ path, reason: "Its name is not UTF-8, or it was just removed." });
    } catch (error) {
      if (!path) throw new UserError(`${root} cannot be read (${messageOf(error)}). Check its permissions.`);
      skipped.push({ path, reason: messageOf(error) });
    }
  };
  visit("");
  return { paths: paths.sort(), hidden: hidden.sort(), skipped };
}

export function checkFileSize(path: string, size: number): void {
  if (isConceptPath(path)) checkSize(path, size);
  else if (size > MAX_FILE_BYTES) {
    throw new UserError(`${path} is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB for a file. Copy it by hand.`);
  }
}

/** A file's bytes. One that cannot be read is added to `skipped`. */
export function readOrSkip(root: string, path: string, skipped: Skipped[]): Buffer | null {
  try {
    return readLargeFile(root + path);
  } catch (error) {
    skipped.push({ path, reason: messageOf(error) });
    return null;
  }
}

/** A count and the first few names: "7 files (a, b, c, d, e, …)". */
export function describeFiles(paths: string[]): string {
  const more = paths.length > 5 ? ", …" : "";
  return `${plural(paths.length, "file")} (${paths.slice(0, 5).join(", ")}${more})`;
}
