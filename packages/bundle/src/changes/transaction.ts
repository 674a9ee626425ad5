import { existsSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Disk } from "@librarian/base/disk";
import { namesIn, readBytes, sameBytes } from "@librarian/base/files";
import { conflictPath, foldersOf, normalizePath, STATE, statOf } from "../paths.ts";
import { ConflictError, type Edit } from "../types.ts";

/**
 * Replacing several files as one. The new versions and links to the old ones are staged, a journal is written,
 * the files are renamed into place, and the journal is removed: that removal is the commit. Whoever finds a
 * journal settles it. The caller holds the bundle's lock throughout.
 */
interface Journal {
  version: 1;
  id: string;
  files: { path: string; before: string | null; after: string | null }[];
}

const STAGE = `${STATE}/commit`;
const JOURNAL = `${STAGE}/journal.json`;
/** The journal's name once a rollback has begun, after which the change can no longer be finished. */
const ROLLBACK = `${STAGE}/rollback.json`;

/** Whether a commit is under way or was interrupted. */
export function isUnsettled(root: string): boolean {
  return existsSync(root + JOURNAL) || existsSync(root + ROLLBACK);
}

/** Applies all the edits, or throws with none applied. */
export function replaceFiles(root: string, disk: Disk, id: string, edits: Edit[]): void {
  const files = edits.map(({ path, before, after }) => ({ path, before: digest(before), after: digest(after) }));
  const journal: Journal = { version: 1, id, files };
  const steps = stepsOf(root, disk, journal);
  try {
    disk.makeFolder(root + STAGE);
    clearStage(root, disk);
    edits.forEach(({ path, before, after }, i) => {
      if (after) disk.write(staged(root, i, "new"), after, statOf(root + path)?.mode);
      if (before && after) disk.keep(root + path, staged(root, i, "old"));
    });
    disk.write(`${root + JOURNAL}.new`, JSON.stringify(journal));
    disk.rename(`${root + JOURNAL}.new`, root + JOURNAL);
    disk.syncFolder(root + STAGE);
    edits.forEach(({ path, before }, i) => {
      // Editors take no lock, so look once more at the last moment.
      if (!sameBytes(readBytes(root + path), before)) throw new ConflictError([path]);
      steps[i]?.apply();
    });
    syncFolders(root, disk, journal);
    disk.remove(root + JOURNAL);
  } catch (error) {
    attempt(() => settle(root, disk));
    throw error;
  }
  attempt(() => tidy(root, disk, journal));
}

/**
 * Settles an interrupted commit and returns the paths that it may have changed. The change is rolled back, unless a
 * person has since edited a file that it had already replaced: then it is finished. A hand edit is never
 * overwritten; where one is in the way, our version is kept beside it.
 */
export function settle(root: string, disk: Disk): string[] {
  const rollingBack = existsSync(root + ROLLBACK);
  const stored = readBytes(root + (rollingBack ? ROLLBACK : JOURNAL));
  if (!stored) {
    clearStage(root, disk);
    return [];
  }
  const journal = JSON.parse(stored.toString()) as Journal;
  for (const { path } of journal.files) normalizePath(path.replace(`${STATE}/`, "/"));
  const steps = stepsOf(root, disk, journal);
  if (!rollingBack && steps.some((step) => step.applied() && step.current() !== step.after)) {
    for (const step of steps.filter((step) => !step.applied())) {
      if (step.current() === step.before) step.apply();
      else step.keepBeside("new");
    }
  } else {
    if (!rollingBack) disk.rename(root + JOURNAL, root + ROLLBACK);
    for (const step of steps.filter((step) => step.applied()).reverse()) {
      if (step.current() === step.after) step.revert();
      else step.keepBeside("old");
    }
  }
  syncFolders(root, disk, journal);
  disk.remove(root + JOURNAL);
  disk.remove(root + ROLLBACK);
  tidy(root, disk, journal);
  return journal.files.flatMap(({ path }) => [path, conflictPath(path, journal.id)]);
}

/** What can be done to each file of a journal. Whether it was replaced shows in which staged files are left. */
function stepsOf(root: string, disk: Disk, journal: Journal) {
  return journal.files.map(({ path, before, after }, i) => {
    const [file, fresh, old] = [root + path, staged(root, i, "new"), staged(root, i, "old")];
    const moveIn = (from: string, to: string): void => {
      if (!existsSync(from)) return;
      if (!existsSync(dirname(to))) disk.makeFolder(dirname(to));
      disk.rename(from, to);
    };
    return {
      before,
      after,
      current: (): string | null => digest(readBytes(file)),
      applied: (): boolean => (after === null ? existsSync(old) : !existsSync(fresh)),
      apply: (): void => (after === null ? disk.rename(file, old) : moveIn(fresh, file)),
      revert: (): void => (before === null ? disk.remove(file) : moveIn(old, file)),
      keepBeside: (version: "new" | "old"): void =>
        moveIn(version === "new" ? fresh : old, root + conflictPath(path, journal.id)),
    };
  });
}

function staged(root: string, index: number, version: "new" | "old"): string {
  return `${root}${STAGE}/${index}.${version}`;
}

function digest(bytes: Uint8Array | null): string | null {
  return bytes && Bun.hash.xxHash64(bytes).toString(16);
}

function syncFolders(root: string, disk: Disk, journal: Journal): void {
  for (const folder of new Set(journal.files.flatMap(({ path }) => foldersOf(path)))) {
    if (existsSync(root + folder)) disk.syncFolder(root + folder);
  }
}

/** Makes the journal's removal durable, then clears the stage and any folder that was left empty. */
function tidy(root: string, disk: Disk, journal: Journal): void {
  disk.syncFolder(root + STAGE);
  clearStage(root, disk);
  for (const { path } of journal.files.filter((file) => !existsSync(root + file.path))) {
    for (const folder of foldersOf(path).slice(0, -1)) attempt(() => rmdirSync(root + folder));
  }
}

function clearStage(root: string, disk: Disk): void {
  for (const name of namesIn(root + STAGE)) disk.remove(`${root}${STAGE}/${name}`);
}

/** Runs a step whose failure leaves only work that the next commit or recovery does again. */
function attempt(step: () => void): void {
  try {
    step();
  } catch {}
}
