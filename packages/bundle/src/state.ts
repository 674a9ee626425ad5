import { existsSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { privateFolder, readPrivately, writePrivately } from "@librarian/base/private-files";
import { adoptState, clearForeignState, isCacheMadeHere } from "./foreign-state.ts";
import { STATE } from "./paths.ts";

/** The version of everything under `.librarian/`. */
const FORMAT = 1;

/** Creates a private folder of ours in the bundle that Git ignores, and returns it. */
export function gitIgnoredFolder(root: string, name: string): string {
  clearForeignState(root);
  const folder = privateFolder(root, name);
  if (!existsSync(`${folder}/.gitignore`)) writePrivately(`${folder}/.gitignore`, "*\n");
  return folder;
}

/** Prepares `.librarian/`, or the folder `below` it, and returns it. */
export function stateFolder(root: string, below = ""): string {
  const folder = gitIgnoredFolder(root, STATE);
  if (!checkFormat(root)) writePrivately(`${folder}/format`, `${FORMAT}\n`);
  adoptState(root);
  return privateFolder(folder, below);
}

/** Prepares the state of a checkout, where it can. Without it, the index lives in memory. */
export function createStateRoot(stateRoot: string): void {
  try {
    stateFolder(stateRoot);
  } catch {}
}

/** The text of a file in the cache. Undefined when it is missing, is a link, or was not made in this bundle. */
export function readCached(root: string, path: string): string | undefined {
  clearForeignState(root);
  return isCacheMadeHere(root) ? readPrivately(`${root}${STATE}/cache/${path}`)?.toString() : undefined;
}

/** Whether the format's version is recorded. State written by a later release is refused, and so left alone. */
export function checkFormat(root: string): boolean {
  const stored = readPrivately(`${root}${STATE}/format`);
  if (Number(stored?.toString()) > FORMAT) {
    throw new UserError(`${root}${STATE} was written by a later Librarian. Update this one to change the bundle.`);
  }
  return stored !== null;
}
