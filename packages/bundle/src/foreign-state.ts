/**
 * A clone, a pull or an archive can bring files under `.librarian/` and `.traces/`: links out of the bundle, a forged
 * index, a journal that rewrites notes. They are cleared away here, before anything reads those folders.
 */
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import { namesIn, signatureOf, writeAtomically } from "@librarian/base/files";
import { entriesIn, privateModeIn, readPrivately, tightenTree, writePrivately } from "@librarian/base/private-files";
import { STATE, statOf, TRACES } from "./paths.ts";

/** Holds its own inode number and is dated `MARK_DATE`. Git cannot reproduce the date, nor an archive the number. */
const MARK = `${STATE}/made-here`;
const MARK_DATE = new Date("2001-01-01");

/** How the names of the folders start that hold state which came with Git. */
const SET_ASIDE = `${STATE}-from-git-`;

/** For each bundle that this process has cleared, how Git's index stood then. */
const cleared = new Map<string, string>();

/** Removes every link in the state, and sets aside what Git tracks there. It is cheap until Git's index changes. */
export function clearForeignState(root: string): void {
  const index = gitIndexAbove(root);
  const indexNow = (): string => (index && signatureOf(statOf(index))) ?? "";
  if (cleared.get(root) === indexNow() || !statOf(root)) return;
  try {
    for (const folder of [STATE, TRACES]) removeLinks(root + folder);
    if (index) setAsideTracked(root);
  } catch (error) {
    throw new UserError(
      `${root}${STATE} or ${TRACES.slice(1)} holds links or files from Git, which cannot be cleared away (${messageOf(error)}). Remove them, or use a copy that you can write to.`,
    );
  }
  cleared.set(root, indexNow());
}

/** Whether the cache was made in this very folder. One that was copied here is not to be believed. */
export function isCacheMadeHere(root: string): boolean {
  const mark = fs.lstatSync(root + MARK, { bigint: true, throwIfNoEntry: false });
  return mark?.mtimeMs === BigInt(MARK_DATE.getTime()) && String(readPrivately(root + MARK)) === String(mark.ino);
}

/** Makes state that was copied here, or left by an earlier release, our own: private, and with an empty cache. */
export function adoptState(root: string): void {
  // Looked for first, so that a cache which another process makes meanwhile is not taken for a copy.
  const cache = statOf(`${root}${STATE}/cache`);
  if (isCacheMadeHere(root)) return;
  if (cache) fs.rmSync(`${root}${STATE}/cache`, { recursive: true, force: true });
  for (const folder of [STATE, TRACES]) tightenTree(root + folder);
  writeAtomically(root + MARK, "", privateModeIn(root + STATE), (mark) => {
    fs.writeFileSync(mark, String(fs.statSync(mark, { bigint: true }).ino));
    fs.utimesSync(mark, MARK_DATE, MARK_DATE);
  });
}

/** The folders to which state that came with Git was moved. Librarian neither reads nor changes them. */
export function setAsideFolders(root: string): string[] {
  const paths = namesIn(root).map((name) => `/${name}`);
  return paths.filter((path) => path.startsWith(SET_ASIDE)).map((path) => root + path);
}

function removeLinks(path: string): void {
  const stat = statOf(path);
  if (stat?.isSymbolicLink()) fs.rmSync(path, { force: true });
  if (!stat?.isDirectory()) return;
  for (const entry of entriesIn(path)) if (!entry.isFile()) removeLinks(join(path, entry.name));
}

/** Moves the tracked files to a new hidden folder and has Git forget them, so that ours are never committed there. */
function setAsideTracked(root: string): void {
  const listed = git(root, ["ls-files", "-z", "--", `:(icase)${STATE.slice(1)}`, `:(icase)${TRACES.slice(1)}`]);
  if (!listed) return;
  const present = listed.split("\0").filter((path) => path && statOf(join(root, path)));
  if (present.length > 0) {
    const aside = fs.mkdtempSync(root + SET_ASIDE);
    writePrivately(`${aside}/.gitignore`, "*\n");
    for (const path of present) {
      fs.mkdirSync(dirname(join(aside, path)), { recursive: true });
      fs.renameSync(join(root, path), join(aside, path));
    }
  }
  if (git(root, ["update-index", "--force-remove", "-z", "--stdin"], listed) === undefined) {
    throw new Error("Git's index cannot be written");
  }
}

/** Git's output, or undefined when it fails. Synchronous, because a server's `instructions` cannot wait. */
function git(root: string, args: string[], input = ""): string | undefined {
  const program = Bun.which("git");
  if (!program) return undefined;
  const runsNothing = ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "safe.directory=*"];
  const run = Bun.spawnSync([program, ...runsNothing, ...args], { cwd: root, env: {}, stdin: Buffer.from(input) });
  return run.success ? run.stdout.toString() : undefined;
}

/** The index file of the repository that holds a folder, if one does. */
function gitIndexAbove(folder: string): string | undefined {
  const dotGit = join(folder, ".git");
  const stat = statOf(dotGit);
  if (!stat) return dirname(folder) === folder ? undefined : gitIndexAbove(dirname(folder));
  // In a linked work tree or a submodule, `.git` is a file that names the real folder.
  const gitFolder = stat.isFile() ? fs.readFileSync(dotGit, "utf8").replace("gitdir:", "").trim() : dotGit;
  return resolve(folder, gitFolder, "index");
}
