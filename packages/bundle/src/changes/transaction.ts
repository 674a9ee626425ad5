import { existsSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Disk } from "@librarian/base/disk";
import { UserError } from "@librarian/base/errors";
import { namesIn, readBytes } from "@librarian/base/files";
import { privateFolder, privateModeIn } from "@librarian/base/private-files";
import { conflictPath, foldersOf, isConceptPath, locate, normalizePath, STATE, statOf } from "../paths.ts";
import { ConflictError, type Content, type Edit } from "../types.ts";
import { fileHolds, loadContent, readLargeFile } from "./payloads.ts";

/**
 * Several files are replaced as one, in four steps: the new versions and hard links to the old ones are staged, this
 * journal is written, the files are renamed into place, and the journal is removed. The change is committed once the
 * journal is gone. A process that finds one must recover first. The caller holds the bundle's lock throughout.
 */
interface Journal {
  version: 1;
  id: string;
  files: { path: string; before: string | null; after: string | null }[];
}

/** What can be asked of, and done to, one file of a journal. Versions are checksums, and `null` is absent. */
interface FileSteps {
  before: string | null;
  after: string | null;
  current(): string | null;
  /** Whether the file has been replaced, judging by which of its staged files are left. */
  applied(): boolean;
  apply(): void;
  revert(): void;
  /** Saves a staged version beside the file, as a conflicting copy. */
  keepBeside(version: "new" | "old"): void;
}

const STAGE = `${STATE}/commit`;
const JOURNAL = `${STAGE}/journal.json`;
/** The journal's name once a rollback has begun, after which the change can no longer be finished. */
const ROLLBACK = `${STAGE}/rollback.json`;

/** Whether a commit is under way or was interrupted. */
export function hasUnfinishedCommit(root: string): boolean {
  return existsSync(root + JOURNAL) || existsSync(root + ROLLBACK);
}

/** Applies all the edits, or throws with none applied. */
export function replaceFiles(root: string, disk: Disk, id: string, edits: Edit<Content>[]): void {
  const files = edits.map(({ path, before, after }) => ({ path, before: checksum(before), after: checksum(after) }));
  const journal: Journal = { version: 1, id, files };
  const steps = stepsOf(root, disk, journal);
  try {
    const privateMode = privateModeIn(privateFolder(root, STAGE));
    const movedMode = privateModeOfDeleted(root, edits);
    clearStage(root, disk);
    edits.forEach(({ path, before, after }, i) => {
      const isState = path.startsWith(`${STATE}/`);
      if (isState) privateFolder(root, dirname(path));
      const mode = isState ? privateMode : (statOf(root + path)?.mode ?? (isConceptPath(path) ? movedMode : undefined));
      if (after) disk.write(stagedFile(root, i, "new"), loadContent(after), mode);
      if (before && after) disk.keep(root + path, stagedFile(root, i, "old"));
    });
    disk.write(`${root + JOURNAL}.new`, JSON.stringify(journal), privateMode);
    disk.rename(`${root + JOURNAL}.new`, root + JOURNAL);
    disk.syncFolder(root + STAGE);
    edits.forEach(({ path, before }, i) => {
      // An editor takes no lock, so the file is checked again just before it is replaced.
      if (!fileHolds(root + path, before)) throw new ConflictError([path]);
      steps[i]?.apply();
    });
    syncFolders(root, disk, journal);
    disk.remove(root + JOURNAL);
  } catch (error) {
    ignoreErrors(() => recoverCommit(root, disk, { hasFailed: true }));
    throw error;
  }
  ignoreErrors(() => cleanUp(root, disk, journal));
}

/**
 * Recovers an interrupted commit and returns the paths that it may have changed. The change is rolled back, unless a
 * person has since edited a file that it had already replaced, or its last file is in place: then it is finished. A
 * copy of a bundle may hold the journal of a change that was acknowledged long ago. `hasFailed` says that this one
 * was not. A hand edit is never overwritten; where one is in the way, our version is kept beside it.
 */
export function recoverCommit(root: string, disk: Disk, { hasFailed = false } = {}): string[] {
  const rollingBack = existsSync(root + ROLLBACK);
  const stored = readBytes(root + (rollingBack ? ROLLBACK : JOURNAL));
  if (!stored) {
    clearStage(root, disk);
    return [];
  }
  const journal = parseJournal(root, stored);
  // Throws for a journal that names a path outside the bundle.
  for (const { path } of journal.files) locate(root, dirname(normalizePath(path.replace(`${STATE}/`, "/"))));
  const steps = stepsOf(root, disk, journal);
  const wasEditedSince = (step: FileSteps): boolean => step.applied() && step.current() !== step.after;
  const last = steps.at(-1);
  const mayHaveFinished = !hasFailed && (last?.applied() || last?.current() === last?.after);
  if (!rollingBack && (mayHaveFinished || steps.some(wasEditedSince))) {
    // A journal with nothing staged beside it is a leftover, and what it calls deleted may have been restored since.
    const isLeftover = namesIn(root + STAGE).length === 1;
    const remaining = isLeftover ? [] : steps.filter((step) => !step.applied() && step.current() !== step.after);
    for (const step of remaining) {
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
  cleanUp(root, disk, journal);
  return journal.files.flatMap(({ path }) => [path, conflictPath(path, journal.id)]);
}

function parseJournal(root: string, stored: Buffer): Journal {
  try {
    const journal = JSON.parse(stored.toString()) as Journal;
    if (journal.files.every(({ path }) => typeof path === "string")) return journal;
  } catch {}
  throw new UserError(
    `The journal of an interrupted change is cut off or damaged, so no file was touched, and nothing can be written. Check the newest entry of log.md against your notes, then move ${root + STAGE} out of the bundle. It holds the versions that the change had set aside.`,
    "conflict",
  );
}

/** The mode of a note that the change deletes and that others may not read. Its text may go into the new notes. */
function privateModeOfDeleted(root: string, edits: Edit<Content>[]): number | undefined {
  const deleted = edits.filter(({ path, after }) => !after && !path.startsWith(`${STATE}/`));
  return deleted.map(({ path }) => statOf(root + path)?.mode).find((mode) => mode !== undefined && !(mode & 0o004));
}

function stepsOf(root: string, disk: Disk, journal: Journal): FileSteps[] {
  return journal.files.map(({ path, before, after }, i) => {
    const file = root + path;
    const stagedNew = stagedFile(root, i, "new");
    const stagedOld = stagedFile(root, i, "old");
    const moveIn = (from: string, to: string): void => {
      if (!existsSync(from)) return;
      if (!existsSync(dirname(to))) disk.makeFolder(dirname(to));
      disk.rename(from, to);
    };
    return {
      before,
      after,
      current: (): string | null => checksum(readLargeFile(file)),
      applied: (): boolean => (after === null ? existsSync(stagedOld) : !existsSync(stagedNew)),
      apply: (): void => (after === null ? disk.rename(file, stagedOld) : moveIn(stagedNew, file)),
      revert: (): void => (before === null ? disk.remove(file) : moveIn(stagedOld, file)),
      keepBeside: (version: "new" | "old"): void =>
        moveIn(version === "new" ? stagedNew : stagedOld, root + conflictPath(path, journal.id)),
    };
  });
}

function stagedFile(root: string, index: number, version: "new" | "old"): string {
  return `${root}${STAGE}/${index}.${version}`;
}

function checksum(content: Content | null): string | null {
  return content && Bun.hash.xxHash64(loadContent(content)).toString(16);
}

function syncFolders(root: string, disk: Disk, journal: Journal): void {
  for (const folder of new Set(journal.files.flatMap(({ path }) => foldersOf(path)))) {
    if (existsSync(root + folder)) disk.syncFolder(root + folder);
  }
}

/** Makes the journal's removal durable, then clears the stage and any folder that was left empty. */
function cleanUp(root: string, disk: Disk, journal: Journal): void {
  disk.syncFolder(root + STAGE);
  clearStage(root, disk);
  for (const { path } of journal.files.filter((file) => !existsSync(root + file.path))) {
    for (const folder of foldersOf(path).slice(0, -1)) ignoreErrors(() => rmdirSync(root + folder));
  }
}

function clearStage(root: string, disk: Disk): void {
  for (const name of namesIn(root + STAGE)) disk.remove(`${root}${STAGE}/${name}`);
}

/** Runs a step whose failure leaves only work that the next commit or recovery does again. */
function ignoreErrors(step: () => void): void {
  try {
    step();
  } catch {}
}
