import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { decode, encode } from "@librarian/base/encoding";
import { codeOf, UserError } from "@librarian/base/errors";
import { writeAtomically } from "@librarian/base/files";
import { writePrivately } from "@librarian/base/private-files";
import { readBytes } from "../document.ts";

/** A planned change to one file, with exact bytes. `undefined` is no file. */
export interface FileEdit {
  file: string;
  before: Uint8Array | undefined;
  after: Uint8Array | undefined;
  /** The mode that the file must have. Without it a file keeps its mode, and a new one is private. */
  mode?: number;
}

/** Plans a change to a file's text, keeping its encoding and byte order mark. Undefined when nothing would change. */
export function planEdit(
  file: string,
  change: (text: string | undefined) => string | undefined,
  mode?: number,
): FileEdit | undefined {
  const before = readBytes(file);
  const decoded = before && decode(before);
  const text = change(decoded?.text);
  const tooOpen = before && mode !== undefined && (fs.statSync(file).mode & 0o077 & ~mode) !== 0;
  if (text === decoded?.text && !tooOpen) return undefined;
  return { file, before, after: text === undefined ? undefined : encode(text, decoded?.encoding), mode };
}

/** `planEdit` for a config file of the user's. Where no file is left, a link to it stays and its target goes. */
export function planConfigEdit(file: string, change: Parameters<typeof planEdit>[1]): FileEdit | undefined {
  const edit = planEdit(file, change);
  return edit && !edit.after ? { ...edit, file: linkTarget(file) } : edit;
}

/**
 * Makes the change in one step, after copying the old file to its own path under `backups`.
 * A symbolic link stays, and its target changes.
 */
export function applyEdit(edit: FileEdit, backups?: string): void {
  try {
    const target = linkTarget(edit.file);
    // A rename ignores the file's own permissions, so check them here.
    if (edit.before && !(fs.statSync(target).mode & 0o200)) throw new UserError("it is read-only");
    if (edit.before && backups) keepCopy(join(backups, edit.file), edit.before);
    const ensureUnchanged = () => {
      if (Bun.deepEquals(bufferOf(readBytes(target)), bufferOf(edit.before))) return;
      throw new UserError("another program changed it meanwhile");
    };
    if (edit.after) replaceFile(target, edit.after, edit.mode, ensureUnchanged);
    else {
      ensureUnchanged();
      fs.rmSync(edit.file);
    }
  } catch (error) {
    throw codeOf(error) ? new UserError(`it cannot be written (${codeOf(error)})`) : error;
  }
}

function replaceFile(target: string, bytes: Uint8Array, mode: number | undefined, lastCheck: () => void): void {
  const old = fs.statSync(target, { throwIfNoEntry: false });
  const oldMode = old && old.mode & 0o7777;
  writeAtomically(target, bytes, mode ?? oldMode ?? 0o600, (temporary) => {
    // Under sudo, the file would otherwise become root's.
    if (old && process.getuid?.() === 0) fs.chownSync(temporary, old.uid, old.gid);
    lastCheck();
  });
}

/** Never overwrites a copy, so that the backup is the file as it was before the run's first edit. */
function keepCopy(path: string, bytes: Uint8Array): void {
  if (!fs.existsSync(path)) writePrivately(path, bytes);
}

/** Where a chain of links ends, even when nothing is there yet. `readBytes` has already refused a loop. */
function linkTarget(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return linkTarget(resolve(fs.realpathSync(dirname(file)), fs.readlinkSync(file)));
}

function bufferOf(bytes: Uint8Array | undefined): Buffer | undefined {
  return bytes && Buffer.from(bytes);
}
