import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { realDisk } from "./disk.ts";
import { codeOf } from "./errors.ts";

/** A file's bytes, or null when there is no such file. */
export function readBytes(file: string): Buffer | null {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return null;
    throw error;
  }
}

/** The names in a folder. A missing folder has none. */
export function namesIn(folder: string): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
}

/**
 * Replaces one file so that a reader sees all of the old or all of the new. It creates missing folders.
 * `beforeRename` gets the finished temporary file, and may throw to leave the old one in place.
 */
export function writeAtomically(
  file: string,
  content: Uint8Array | string,
  mode?: number,
  beforeRename?: (temporary: string) => void,
): void {
  const temporary = join(dirname(file), `.${basename(file)}.${crypto.randomUUID()}.tmp`);
  realDisk.makeFolder(dirname(file));
  try {
    realDisk.write(temporary, content, mode);
    beforeRename?.(temporary);
    realDisk.rename(temporary, file);
  } finally {
    realDisk.remove(temporary);
  }
}

export function sameBytes(a: Uint8Array | null, b: Uint8Array | null): boolean {
  return a === null || b === null ? a === b : Buffer.compare(a, b) === 0;
}

/** Changes when a file does, unless an edit keeps its size within one tick of the clock. `ctime` cannot be set back. */
export function signatureOf(stat: fs.Stats): string;
export function signatureOf(stat: fs.Stats | undefined): string | undefined;
export function signatureOf(stat: fs.Stats | undefined): string | undefined {
  return stat && `${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}:${stat.ino}`;
}

/** The modification time in a signature, in milliseconds. */
export function modifiedIn(signature = ""): number {
  return Number(signature.split(":")[1]);
}

/** Whether this process may write in a folder. False when the folder does not exist. */
export function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
