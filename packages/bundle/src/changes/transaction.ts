import { existsSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Disk } from "@librarian/base/disk";
import { UserError } from "@librarian/base/errors";
import { namesIn, readBytes } from "@librarian/base/files";
import { privateFolder, privateModeIn } from "@librarian/base/private-files";
import { conflictPath, foldersOf, isConceptPath, locate, normalizePath, type Roots, STATE, statOf } from "../paths.ts";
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
export function hasUnfinishedCommit(stateRoot: string): boolean {
  return existsSync(stateRoot + JOURNAL) || existsSync(stateRoot + ROLLBACK);
}

/** Applies all the edits, or throws with none applied. */
export function replaceFiles(roots: Roots, disk: Disk, id: string, edits: Edit<Content>[]): void {
  const { root, stateRoot } = roots;
  const files = edits.map(({ path, before, after }) => ({ path, before: checksum(before), after: checksum(after) }));
  const journal: Journal = { version: 1, id, files };
  const steps = stepsOf(roots, disk, journal);
  try {
    const privateMode = privateModeIn(privateFolder(stateRoot, STAGE));
    const movedMode = privateModeOfDeleted(root, edits);
    clearStage(stateRoot, disk);
    edits.forEach(({ path, before, after }, i) => {
      const isState = path.startsWith(`${STATE}/`);
      if (isState) privateFolder(stateRoot, dirname(path));
      const mode = isState ? privateMode : (statOf(root + path)?.mode ?? (isConceptPath(path) ? movedMode : undefined));
      if (after) disk.write(stagedFile(stateRoot, i, "new"), loadContent(after), mode);
      if (before && after) disk.keep(fileAt(roots, path), stagedFile(stateRoot, i, "old"));
    });
    disk.write(`${stateRoot + JOURNAL}.new`, JSON.stringify(journal), privateMode);
    disk.rename(`${stateRoot + JOURNAL}.new`, stateRoot + JOURNAL);
    disk.syncFolder(stateRoot + STAGE);
    edits.forEach(({ path, before }, i) => {
      // An editor takes no lock, so the file is checked again just before it is replaced.
      if (!fileHolds(fileAt(roots, path), before)) throw new ConflictError([path]);
      steps[i]?.apply();
    });
    syncFolders(roots, disk, journal);
    disk.remove(stateRoot + JOURNAL);
  } catch (error) {
    ignoreErrors(() => recoverCommit(roots, disk, { hasFailed: true }));
    throw error;
  }
  ignoreErrors(() => cleanUp(roots, disk, journal));
}

/**
 * Recovers an interrupted commit and returns the paths that it may have changed. The change is rolled back, unless a
 * person has since edited a file that it had already replaced, or its last file is in place: then it is finished. A
 * copy of a bundle may hold the journal of a change that was acknowledged long ago. `hasFailed` says that this one
 * was not. A hand edit is never overwritten; where one is in the way, our version is kept beside it.
 */
export function recoverCommit(roots: Roots, disk: Disk, { hasFailed = false } = {}): string[] {
  const { root, stateRoot } = roots;
  const rollingBack = existsSync(stateRoot + ROLLBACK);
  const stored = readBytes(stateRoot + (rollingBack ? ROLLBACK : JOURNAL));
  if (!stored) {
    clearStage(stateRoot, disk);
    return [];
  }
  const journal = parseJournal(stateRoot, stored);
  // Throws for a journal that names a path outside the bundle.
  for (const { path } of journal.files) locate(root, dirname(normalizePath(path.replace(`${STATE}/`, "/"))));
  const steps = stepsOf(roots, disk, journal);
  const wasEditedSince = (step: FileSteps): boolean => step.applied() && step.current() !== step.after;
  const last = steps.at(-1);
  const mayHaveFinished = !hasFailed && (last?.applied() || last?.current() === last?.after);
  if (!rollingBack && (mayHaveFinished || steps.some(wasEditedSince))) {
    // A journal with nothing staged beside it is a leftover, and what it calls deleted may have been restored since.
    const isLeftover = namesIn(stateRoot + STAGE).length === 1;
    const remaining = isLeftover ? [] : steps.filter((step) => !step.applied() && step.current() !== step.after);
    for (const step of remaining) {
      if (step.current() === step.before) step.apply();
      else step.keepBeside("new");
    }
  } else {
    if (!rollingBack) disk.rename(stateRoot + JOURNAL, stateRoot + ROLLBACK);
    for (const step of steps.filter((step) => step.applied()).reverse()) {
      if (step.current() === step.after) step.revert();
      else step.keepBeside("old");
    }
  }
  syncFolders(roots, disk, journal);
  disk.remove(stateRoot + JOURNAL);
  disk.remove(stateRoot + ROLLBACK);
  cleanUp(roots, disk, journal);
  return journal.files.flatMap(({ path }) => [path, conflictPath(path, journal.id)]);
}

function parseJournal(stateRoot: string, stored: Buffer): Journal {
  try {
    const journal = JSON.parse(stored.toString()) as Journal;
    if (journal.files.every(({ path }) => typeof path === "string")) return journal;
  } catch {}
  throw new UserError(
    `The journal of an interrupted change is cut off or damaged, so no file was touched, and nothing can be written. Check the newest entry of log.md against your notes, then move ${stateRoot + STAGE} out of the bundle. It holds the versions that the change had set aside.`,
    "conflict",
  );
}

/** The mode of a note that the change deletes and that others may not read. Its text may go into the new notes. */
function privateModeOfDeleted(root: string, edits: Edit<Content>[]): number | undefined {
  const deleted = edits.filter(({ path, after }) => !after && !path.startsWith(`${STATE}/`));
  return deleted.map(({ path }) => statOf(root + path)?.mode).find((mode) => mode !== undefined && !(mode & 0o004));
}

function stepsOf(roots: Roots, disk: Disk, journal: Journal): FileSteps[] {
  return journal.files.map(({ path, before, after }, i) => {
    const file = fileAt(roots, path);
    const stagedNew = stagedFile(roots.stateRoot, i, "new");
    const stagedOld = stagedFile(roots.stateRoot, i, "old");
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
        moveIn(version === "new" ? stagedNew : stagedOld, fileAt(roots, conflictPath(path, journal.id))),
    };
  });
}

function fileAt({ root, stateRoot }: Roots, path: string): string {
  return (`${path}/`.startsWith(`${STATE}/`) ? stateRoot : root) + path;
}

function stagedFile(stateRoot: string, index: number, version: "new" | "old"): string {
  return `${stateRoot}${STAGE}/${index}.${version}`;
}

function checksum(content: Content | null): string | null {
  return content && Bun.hash.xxHash64(loadContent(content)).toString(16);
}

function syncFolders(roots: Roots, disk: Disk, journal: Journal): void {
  for (const folder of new Set(journal.files.flatMap(({ path }) => foldersOf(path)))) {
    if (existsSync(fileAt(roots, folder))) disk.syncFolder(fileAt(roots, folder));
  }
}

/** Makes the journal's removal durable, then clears the stage and any folder that was left empty. */
function cleanUp(roots: Roots, disk: Disk, journal: Journal): void {
  const { stateRoot } = roots;
  disk.syncFolder(stateRoot + STAGE);
  clearStage(stateRoot, disk);
  for (const { path } of journal.files.filter((file) => !existsSync(fileAt(roots, file.path)))) {
    for (const folder of foldersOf(path).slice(0, -1)) ignoreErrors(() => rmdirSync(fileAt(roots, folder)));
  }
}

function clearStage(stateRoot: string, disk: Disk): void {
  for (const name of namesIn(stateRoot + STAGE)) disk.remove(`${stateRoot}${STAGE}/${name}`);
}

/** Runs a step whose failure leaves only work that the next commit or recovery does again. */
function ignoreErrors(step: () => void): void {
  try {
    step();
  } catch {}
}
