/**
 * The one place that creates Librarian's own state: in the home, and in a bundle's `.librarian/` and `.traces/`.
 * Folders are 700 and files 600. Inside a folder that its group may write, as in a bundle that several accounts share,
 * they are 770 and 660. No symbolic link is followed.
 */
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, UserError } from "./errors.ts";
import { writeAtomically } from "./files.ts";

const { O_APPEND, O_CREAT, O_NOFOLLOW, O_RDONLY, O_WRONLY, S_IWGRP, S_IWOTH } = fs.constants;
const STICKY = 0o1000;

/** Creates a folder that a person chose, such as the home, or closes it to other accounts. It may be a link. */
export function privateRoot(folder: string): string {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stat = fs.statSync(folder);
  // A folder such as /tmp is everybody's, whoever owns it.
  if (!(stat.mode & STICKY)) tighten(folder, stat, 0o700);
  return folder;
}

/** Creates or tightens each folder of `path` below `parent`, and returns the last. Throws when one is a link. */
export function privateFolder(parent: string, path: string): string {
  fs.mkdirSync(parent, { recursive: true, mode: 0o700 });
  const mode = isSharedWithGroup(parent) ? 0o770 : 0o700;
  let folder = parent;
  for (const name of path.split("/").filter(Boolean)) {
    folder = join(folder, name);
    const isNew = !refuseLink(folder) && fs.mkdirSync(folder, { recursive: true, mode }) !== undefined;
    const stat = fs.lstatSync(folder);
    // The umask may have taken the group's rights from a new folder.
    if (isNew && (stat.mode & 0o777) !== mode) fs.chmodSync(folder, (stat.mode & 0o7000) | mode);
    else tighten(folder, stat, mode);
  }
  return folder;
}

/**
 * Makes sure that a file exists and is private, and returns it. Call it before SQLite opens the file: SQLite gives its
 * side files the same mode. Throws when the file is a link.
 */
export function privateFile(file: string): string {
  const mode = privateModeIn(dirname(file));
  const stat = refuseLink(file);
  if (stat) {
    // An existing file is never opened here: closing it would free this process's SQLite locks on it.
    tighten(file, stat, mode);
    return file;
  }
  try {
    fs.writeFileSync(file, "", { flag: "wx", mode });
    fs.chmodSync(file, mode);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  return file;
}

/** Closes a folder and all that is in it to other accounts. It need not exist. */
export function tightenTree(folder: string): void {
  const stat = fs.lstatSync(folder, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return;
  const mode = isSharedWithGroup(dirname(folder)) ? 0o770 : 0o700;
  tighten(folder, stat, mode);
  for (const entry of entriesIn(folder)) {
    const path = join(folder, entry.name);
    const file = entry.isFile() && fs.lstatSync(path, { throwIfNoEntry: false });
    if (file) tighten(path, file, mode);
    else tightenTree(path);
  }
}

/** Whether accounts that may not write in its parent have any right to a file or folder. */
export function isOpenToOthers(path: string): boolean {
  const mode = fs.statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  return (mode & 0o077) !== 0 && (mode & (isSharedWithGroup(dirname(path)) ? 0o007 : 0o077)) !== 0;
}

/** What a folder holds. One that has gone, or is another account's, holds nothing. */
export function entriesIn(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "EACCES") return [];
    throw error;
  }
}

/** Replaces a private file whole. A link in its place is replaced, not followed. */
export function writePrivately(file: string, content: Uint8Array | string): void {
  writeAtomically(file, content, privateModeIn(dirname(file)));
}

/** Adds to the end of a private file. */
export function appendPrivately(file: string, content: string): void {
  const descriptor = fs.openSync(privateFile(file), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW, 0o600);
  try {
    fs.writeFileSync(descriptor, content);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A private file's bytes, or null when it is missing or a link. */
export function readPrivately(file: string): Buffer | null {
  let descriptor: number;
  try {
    descriptor = fs.openSync(file, O_RDONLY | O_NOFOLLOW);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error) ?? "")) return null;
    throw error;
  }
  try {
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The mode for a private file in this folder, which is created if it is missing. */
export function privateModeIn(folder: string): number {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return isSharedWithGroup(folder) ? 0o660 : 0o600;
}

function isSharedWithGroup(folder: string): boolean {
  return (fs.statSync(folder).mode & (S_IWGRP | S_IWOTH)) === S_IWGRP;
}

/** Takes away every right beyond `mode`. What another account owns, or a read-only disk holds, stays as it is. */
function tighten(path: string, stat: fs.Stats, mode: number): void {
  if (!(stat.mode & 0o077 & ~mode) || stat.uid !== process.getuid?.()) return;
  try {
    fs.chmodSync(path, stat.mode & (0o7700 | mode));
  } catch (error) {
    if (!["EROFS", "EPERM", "ENOTSUP", "ENOENT"].includes(codeOf(error) ?? "")) throw error;
  }
}

function refuseLink(path: string): fs.Stats | undefined {
  const stat = fs.lstatSync(path, { throwIfNoEntry: false });
  if (stat?.isSymbolicLink()) {
    throw new UserError(`${path} is a symbolic link, and Librarian follows none in its own state. Remove the link.`);
  }
  return stat;
}
