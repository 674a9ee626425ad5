import { existsSync, lstatSync, realpathSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { codeOf, UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { spellingOnDisk } from "./spelling.ts";
import { isRepoPath } from "./team/repo-paths.ts";

export const INBOX = "/inbox";
/** Librarian's own state: the format version, history, proposals and caches. */
export const STATE = "/.librarian";
/** What workers did, call by call. */
export const TRACES = "/.traces";

/** The longest path that Librarian creates. A longer one that is on disk already can be used. */
const MAX_PATH_CHARS = 900;

const CONFLICT_MARK =
  /(?:\.conflict-[0-9a-z]{6,}|\.sync-conflict-\d{8}-[\w-]+| ?\([^/()]*conflicted copy[^/]*\))(?=\.md$)/i;

/** The types of concept that the playbook and book tools keep. */
export const PLAYBOOK_AND_BOOK_TYPES = ["MCP Playbook", "MCP Tools", "MCP Note", "Book Text"];

/** A bundle's folder, and the folder that holds its `.librarian/`. They differ for a checkout. */
export interface Roots {
  root: string;
  stateRoot: string;
}

export function isPlaybookOrBook(types: string[]): boolean {
  return types.some((type) => PLAYBOOK_AND_BOOK_TYPES.some((other) => other.toLowerCase() === type.toLowerCase()));
}

export function isInbox(path: string): boolean {
  return path.startsWith(`${INBOX}/`);
}

/** Whether a concept waits to be filed. A vault may have an `inbox/` of its own, whose notes are not ours to consume. */
export function isInboxNote({ path, types }: { path: string; types: string[] }): boolean {
  return isInbox(path) && types.includes("Inbox Note");
}

/** Names that are never part of a bundle. */
export function isHidden(name: string): boolean {
  return name.startsWith(".") || name === "node_modules";
}

/** Whether a path is an `index.md` or a `log.md`, which Librarian writes itself. */
export function isReserved(path: string): boolean {
  return /\/(?:index|log)\.md$/.test(path);
}

export function isConceptPath(path: string): boolean {
  return /\.md$/i.test(path) && !isReserved(path);
}

/** The name under which a second version of a file is kept beside it. */
export function conflictPath(path: string, id: string): string {
  const extension = posix.extname(path);
  return `${path.slice(0, path.length - extension.length)}.conflict-${id}${extension}`;
}

/** Whether a file is a second version kept by Librarian, by Syncthing, or by Dropbox, Nextcloud or Obsidian Sync. */
export function isConflictPath(path: string): boolean {
  return CONFLICT_MARK.test(path);
}

/** The path of the file of which this one is a second version. */
export function originalOf(path: string): string {
  return path.replace(CONFLICT_MARK, "");
}

/** The folders above a path, nearest first, ending with "/". */
export function foldersOf(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "/" ? [folder] : [folder, ...foldersOf(folder)];
}

/** A caller's spelling of a path as `/a/b`. It may not climb or reach into a hidden folder. */
export function normalizePath(input: string, maxChars = MAX_PATH_CHARS): string {
  const names = input.split("/").filter((name) => name !== "" && name !== ".");
  const refuse = (reason: string): never => {
    throw new UserError(`${JSON.stringify(clip(input, 200))} ${reason}. Use a path such as /decisions/database.md.`);
  };
  if (isRepoPath(input)) refuse("names a file of a repository, and this works on the personal bundle");
  if (names.includes("..")) refuse('holds "..", and paths stay inside the bundle');
  if (names.some(isHidden)) refuse("is hidden, so it is not part of the bundle");
  if (/\p{Cc}/u.test(input) || !input.isWellFormed()) refuse("holds a control character");
  if (input.length > maxChars || names.some((name) => Buffer.byteLength(name) > 255)) {
    refuse(`is too long (255 bytes a name, ${MAX_PATH_CHARS} characters in all)`);
  }
  return `/${names.join("/")}`;
}

/**
 * The bundle path of the file that `input` means: in the spelling that the disk has (see `spellingOnDisk`), and with
 * symbolic links followed as long as they stay inside the bundle. The file need not exist.
 */
export function locate(root: string, input: string): string {
  const isLongFileOnDisk = input.length > MAX_PATH_CHARS && existsSync(`${root}/${input}`);
  const normalized = normalizePath(input, isLongFileOnDisk ? input.length : MAX_PATH_CHARS);
  let path = "";
  for (const name of normalized.split("/").filter(Boolean)) {
    path = `${path}/${spellingOnDisk(root + path, name)}`;
    if (statOf(root + path)?.isSymbolicLink()) path = followLink(root, path);
  }
  return path || "/";
}

/** The same for a concept, whose `.md` may be left out. */
export function locateConcept(root: string, input: string): string {
  const path = locate(root, withExtension(input));
  if (!isConceptPath(path)) {
    throw new UserError(`${path} is not a concept: Librarian keeps index.md and log.md itself. Choose another name.`);
  }
  return path;
}

/** Where a move of `from` to `input` ends. A new case of its own name is kept, even on a disk that ignores case. */
export function locateDestination(root: string, from: string, input: string): string {
  const path = locateConcept(root, input);
  const asWritten = posix.join(posix.dirname(path), posix.basename(withExtension(input)));
  return path === from && isCaseRename(from, asWritten) ? asWritten : path;
}

/** Whether `to` differs from `from` only in the case of the file's own name. */
export function isCaseRename(from: string, to: string): boolean {
  return from !== to && posix.dirname(from) === posix.dirname(to) && from.toLowerCase() === to.toLowerCase();
}

/** `lstat`, with undefined for a file that is not there. */
export function statOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

function withExtension(input: string): string {
  return /\.md$/i.test(input) ? input : `${input}.md`;
}

function followLink(root: string, path: string): string {
  let real: string;
  try {
    real = realpathSync.native(root + path);
  } catch {
    throw new UserError(`${path} is a symbolic link that leads nowhere. Remove it or mend it.`);
  }
  if (!`${real}/`.startsWith(`${root}/`) || real.slice(root.length).split("/").some(isHidden)) {
    throw new UserError(`${path} is a symbolic link out of the bundle, so it is not followed. Copy its target in.`);
  }
  return real.slice(root.length);
}
