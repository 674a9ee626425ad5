import { mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { readText } from "@librarian/base/encoding";
import { codeOf, messageOf } from "@librarian/base/errors";
import { writeAtomically } from "@librarian/base/files";
import type { ProfileFolders } from "../backend-entry.ts";
import { SERVER_NAME } from "../locate.ts";
import { HarnessError, type ProfileFile } from "../types.ts";

/** A profile's file as text, or undefined if there is none. */
export function readProfileFile(path: string): string | undefined {
  try {
    return readText(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new HarnessError("profile", `Cannot read ${path} (${codeOf(error)}). Make it a file that you can read.`);
  }
}

/** Any of a profile's files may hold a key, so each is readable only by its owner. */
export function profileFile(path: string, content: string, breaches: string[] = []): ProfileFile {
  return { path, content, mode: 0o600, breaches };
}

/** What the worker's folder holds now. */
export interface FolderContents {
  servers: string[];
  /** Whether it holds somebody's notes. */
  personal?: boolean;
  /** Whether Librarian has written it before. */
  writtenBefore: boolean;
}

/**
 * Throws unless the worker's folder is ours to rewrite. It is not if the user works in it, or if it has never been a
 * worker's and holds other servers or personal data. `setting` is the one that moves the worker.
 */
export function checkWorkerFolder(folders: ProfileFolders, setting: string, found: FolderContents): void {
  const inUse = [folders.ordinary, folders.active].map(resolved).includes(resolved(folders.worker));
  const holdsUserData = found.personal || found.servers.some((name) => name !== "librarian");
  const wasWorker = found.writtenBefore || found.servers.includes(SERVER_NAME);
  if (!inUse && (wasWorker || !holdsUserData)) return;
  throw new HarnessError(
    "profile",
    `${folders.worker} is a profile of your own, so Librarian will not make it a worker. ` +
      `Set ${setting} to a new folder.`,
  );
}

/** Writes the files that differ, each in one step so that no other process sees half of one. Returns their paths. */
export function writeProfile(files: ProfileFile[]): string[] {
  return files.filter(update).map((file) => file.path);
}

function update({ path, content, mode }: ProfileFile): boolean {
  const same = readProfileFile(path) === content;
  if (same && (statSync(path).mode & 0o777) === mode) return false;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, content, mode);
    return true;
  } catch (error) {
    throw new HarnessError("profile", `Cannot write ${path}: ${messageOf(error)}. Make its folder writable.`);
  }
}

function resolved(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
