import { existsSync, readdirSync } from "node:fs";
import { messageOf, UserError } from "@librarian/base/errors";
import { readBytes } from "@librarian/base/files";
import { checkSize } from "../concept.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isText, printRows } from "../large-json.ts";
import { isConceptPath, isHidden, isReserved, normalizePath, statOf } from "../paths.ts";

export const SCHEMA_VERSION = "librarian.bundle.v1";
/** The largest file that is not a concept. */
const MAX_FILE_BYTES = 256 * 2 ** 20;

/** A file that could not be taken, and why. */
export interface Skipped {
  path: string;
  reason: string;
}

export interface Exported {
  concepts: number;
  files: number;
  skipped: Skipped[];
}

/**
 * Writes the bundle as `librarian.bundle.v1`, a file at a time. Writers wait meanwhile, so no change is caught half
 * way: give a `write` that does not wait for a reader.
 */
export async function exportBundle(kb: KnowledgeBase, write: (text: string) => void): Promise<Exported> {
  let started = false;
  const run = (): Exported => {
    started = true;
    const { paths, skipped } = filesUnder(kb.root);
    const exported = { concepts: 0, files: 0, skipped };
    function* rows(list: "concepts" | "files"): Generator<{ path: string; raw: string; encoding?: "base64" }> {
      for (const path of paths.filter((path) => !isReserved(path) && isConceptPath(path) === (list === "concepts"))) {
        const bytes = readOrSkip(kb.root, path, skipped);
        if (!bytes) continue;
        const encoding = isText(bytes) ? undefined : "base64";
        exported[list]++;
        yield { path, raw: bytes.toString(encoding), encoding };
      }
    }
    const head = { schemaVersion: SCHEMA_VERSION, exportedAt: kb.now().toISOString() };
    for (const part of printRows(head, { concepts: rows("concepts"), files: rows("files"), skipped })) write(part);
    return exported;
  };
  if (!existsSync(kb.root)) return run();
  return kb.locked(run).catch((error) => {
    // A bundle that cannot be locked, as on a full or read-only disk, is one that its owner needs to get out.
    if (started) throw error;
    return run();
  });
}

/** The sorted paths of the files under a folder that a bundle could hold, and the others. Hidden ones are neither. */
export function filesUnder(root: string): { paths: string[]; skipped: Skipped[] } {
  const paths: string[] = [];
  const skipped: Skipped[] = [];
  const visit = (path: string): void => {
    try {
      normalizePath(path);
      const stat = statOf(root + path);
      if (stat?.isDirectory()) {
        for (const name of readdirSync(root + path)) if (!isHidden(name)) visit(`${path}/${name}`);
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
  return { paths: paths.sort(), skipped };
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
    return readBytes(root + path);
  } catch (error) {
    skipped.push({ path, reason: messageOf(error) });
    return null;
  }
}
