import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { conflictPath, foldersOf, isReserved } from "../paths.ts";
import type { Git } from "./git.ts";
import { mergeFile, withoutOldEntries } from "./merge-file.ts";
import { type Blob, type Changes, changesOf, dropFalseMoves, isPureMove, type Moved } from "./sync-changes.ts";

/** A file's three versions in a merge. */
type Versions = [base: Blob | undefined, ours: Blob | undefined, theirs: Blob | undefined];

/** A result of a merge that the person must be told about. `path` is where the file is now. */
export interface Clash {
  /** `both-changed` and `changed-and-deleted` leave a conflicting copy. */
  kind: "both-changed" | "changed-and-deleted" | "moved-and-deleted" | "moved-and-changed" | "moved-apart";
  path: string;
}

/**
 * Makes the merge commit of HEAD and `theirs` without touching the working tree, so that no file ever holds conflict
 * markers. `git` runs at the top of the repository, and `prefix` is the bundle's folder within it.
 */
export async function mergeCommit(
  git: Git,
  prefix: string,
  theirs: string,
): Promise<{ commit: string; clashes: Clash[] }> {
  const folder = mkdtempSync(join(tmpdir(), "librarian-merge-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    // Two machines that each began their own repository share no commit.
    const base = (await git.ask(["merge-base", "HEAD", theirs])) ?? (await git.text(["mktree"]));
    await git.text(["read-tree", "-i", "-m", "--aggressive", base, "HEAD", theirs], { env });
    const here = await changesOf(git, prefix, base, "HEAD");
    const there = await changesOf(git, prefix, base, theirs);
    await dropFalseMoves(git, here, there);
    refuseFileAsFolder(here, there);
    const unmerged = unmergedIn(await git.text(["ls-files", "--unmerged", "-z"], { env }));
    const isContested = (path: string): boolean => unmerged.has(path.slice(1));
    const entries: string[] = [];
    const clashes = [...movedAndDeleted(here, there), ...movedAndDeleted(there, here), ...movedApart(here, there)];
    for (const [name, versions] of unmerged) {
      if (!name.startsWith(prefix)) {
        throw new UserError(
          `${name} is outside the bundle and has changed on both sides. Run \`git pull\`, then sync again.`,
        );
      }
      // An edit follows its file to where the other side has moved it.
      const movedHere = await moveOf(git, name, here, there);
      const movedThere = await moveOf(git, name, there, here);
      const [original = movedAlike(name, here, there), ours = movedHere?.blob, other = movedThere?.blob] = versions;
      const target = (movedHere ?? movedThere)?.to ?? name;
      const { kept, aside } = await mergeVersions(git, target, [original, ours, other], isContested);
      entries.push(`0 ${"0".repeat(theirs.length)}\t${name}`);
      if (kept) entries.push(`${kept.mode} ${kept.id}\t${target}`);
      if (target !== name && !aside) clashes.push({ kind: "moved-and-changed", path: target });
      if (!aside) continue;
      const copy = conflictPath(target, aside.id.slice(0, 8));
      entries.push(`${aside.mode} ${aside.id}\t${copy}`);
      clashes.push({ kind: kept ? "both-changed" : "changed-and-deleted", path: copy });
    }
    await git.text(["update-index", "-z", "--index-info"], {
      env,
      input: entries.map((entry) => `${entry}\0`).join(""),
    });
    const tree = await git.text(["write-tree"], { env });
    // Unlike `commit`, `commit-tree` does not read this setting.
    const signs = (await git.ask(["config", "--type=bool", "commit.gpgsign"])) === "true";
    const args = ["commit-tree", ...(signs ? ["-S"] : []), tree, "-p", "HEAD", "-p", theirs, "-m", "librarian: merge"];
    return {
      commit: await git.text(args, { env: await git.identity() }),
      clashes: clashes.map(({ kind, path }) => ({ kind, path: `/${path.slice(prefix.length)}` })),
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function unmergedIn(listing: string): Map<string, Versions> {
  const unmerged = new Map<string, Versions>();
  for (const line of listing.split("\0").filter(Boolean)) {
    const [, mode = "", id = "", stage, name = ""] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(line) ?? [];
    const versions = unmerged.get(name) ?? [undefined, undefined, undefined];
    versions[Number(stage) - 1] = { mode, id };
    unmerged.set(name, versions);
  }
  return unmerged;
}

/** Where one side has moved a file, unless the other side has put a file of its own there. */
async function moveOf(git: Git, name: string, side: Changes, other: Changes): Promise<Moved | undefined> {
  const move = side.moved.get(name);
  return move && !other.created.has(move.to) && (await isPureMove(git, move)) ? move : undefined;
}

/** Refuses a name that is a file on one side and a folder on the other: Git's index would silently drop one. */
function refuseFileAsFolder(here: Changes, there: Changes): void {
  const created = here.created.union(there.created);
  const both = [...created].flatMap((name) => foldersOf(`/${name}`)).find((folder) => created.has(folder.slice(1)));
  if (both)
    throw new UserError(`${both} is a file on one side and a folder on the other. Rename yours, then sync again.`);
}

/** What a file was before both sides moved it to this name. */
function movedAlike(name: string, here: Changes, there: Changes): Blob | undefined {
  return [...here.moved].find(([from, { to }]) => to === name && there.moved.get(from)?.to === name)?.[1].was;
}

function movedApart(here: Changes, there: Changes): Clash[] {
  return [...there.moved]
    .filter(([from, { to }]) => (here.moved.get(from)?.to ?? to) !== to)
    .map(([, { to }]) => ({ kind: "moved-apart", path: to }));
}

function movedAndDeleted(moving: Changes, deleting: Changes): Clash[] {
  return [...moving.moved]
    .filter(([from]) => deleting.deleted.has(from))
    .map(([, { to }]) => ({ kind: "moved-and-deleted", path: to }));
}

/** The version that takes the file's name, and the one that is kept beside it as a conflicting copy. */
async function mergeVersions(
  git: Git,
  name: string,
  [original, ours, other]: Versions,
  isContested: (path: string) => boolean,
): Promise<{ kept?: Blob; aside?: Blob }> {
  const read = (blob: Blob): Promise<Uint8Array> => git.bytes(["cat-file", "blob", blob.id]);
  const store = async ({ mode }: Blob, input: Uint8Array): Promise<Blob> => ({
    mode,
    id: await git.text(["hash-object", "-w", "--stdin"], { input }),
  });
  if (!ours || !other) {
    const present = ours ?? other;
    if (!original || !present) return { kept: present };
    if (!isReserved(`/${name}`)) return { aside: present };
    const left = withoutOldEntries(`/${name}`, await read(original), await read(present), isContested);
    return { kept: left && (await store(present, left)) };
  }
  // A file that was only moved is as it was.
  if (ours.id === original?.id) return { kept: other };
  if (other.id === original?.id) return { kept: ours };
  const merged = mergeFile(
    `/${name}`,
    original && (await read(original)),
    await read(ours),
    await read(other),
    isContested,
  );
  if (!merged) return { kept: ours, aside: other };
  return { kept: await store(ours, merged) };
}
