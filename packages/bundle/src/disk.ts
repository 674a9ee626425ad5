import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "@librarian/okf/problem";

/** Every way in which a commit changes the disk, so that tests can make each one fail. */
export interface Disk {
  makeFolder(folder: string): void;
  /** Writes a new file and waits until it is on the disk. */
  write(file: string, bytes: Uint8Array | string, mode?: number): void;
  /** Gives a file's content a second name. */
  keep(file: string, copy: string): void;
  rename(from: string, to: string): void;
  remove(file: string): void;
  /** Waits until a folder's list of names is on the disk. */
  syncFolder(folder: string): void;
}

export const realDisk: Disk = {
  makeFolder: (folder) => fs.mkdirSync(folder, { recursive: true }),
  write: (file, bytes, mode) =>
    synced(fs.openSync(file, "wx", mode), (descriptor) => {
      if (mode !== undefined) fs.fchmodSync(descriptor, mode);
      fs.writeFileSync(descriptor, bytes);
    }),
  keep(file, copy) {
    try {
      fs.linkSync(file, copy);
    } catch {
      // Some file systems have no hard links.
      realDisk.write(copy, fs.readFileSync(file), fs.statSync(file).mode);
    }
  },
  rename: fs.renameSync,
  remove: (file) => fs.rmSync(file, { force: true }),
  syncFolder(folder) {
    try {
      synced(fs.openSync(folder, "r"));
    } catch (error) {
      if (codeOf(error) !== "EINVAL" && codeOf(error) !== "ENOTSUP") throw error;
    }
  },
};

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

/** Replaces one file so that a reader sees all of the old or all of the new. It creates missing folders. */
export function writeAtomically(file: string, content: Uint8Array | string, mode?: number): void {
  const temporary = join(dirname(file), `.${basename(file)}.${crypto.randomUUID()}.tmp`);
  realDisk.makeFolder(dirname(file));
  try {
    realDisk.write(temporary, content, mode);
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

/** SHA-256 in hex. */
export function sha256(content: Uint8Array | string): string {
  return Bun.CryptoHasher.hash("sha256", content, "hex");
}

function synced(descriptor: number, write?: (descriptor: number) => void): void {
  try {
    write?.(descriptor);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
