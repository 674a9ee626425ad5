import * as fs from "node:fs";
import { codeOf } from "./errors.ts";

/** Every way in which a write changes the disk, so that tests can make each one fail. */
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

function synced(descriptor: number, write?: (descriptor: number) => void): void {
  try {
    write?.(descriptor);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
