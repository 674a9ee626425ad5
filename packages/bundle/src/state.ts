import { existsSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { readBytes, writeAtomically } from "@librarian/base/files";
import { STATE, statOf } from "./paths.ts";

/** The version of everything under `.librarian/`. */
const FORMAT = 1;

/** Creates a folder of ours in the bundle that Git ignores, and returns it. */
export function gitIgnoredFolder(root: string, name: string): string {
  const folder = root + name;
  if (statOf(folder)?.isSymbolicLink()) {
    throw new UserError(`${folder} is a symbolic link, and Librarian writes only inside the bundle. Remove it.`);
  }
  if (!existsSync(`${folder}/.gitignore`)) writeAtomically(`${folder}/.gitignore`, "*\n");
  return folder;
}

/** Prepares `.librarian/` and returns it. */
export function stateFolder(root: string): string {
  const folder = gitIgnoredFolder(root, STATE);
  if (!checkFormat(root)) writeAtomically(`${folder}/format`, `${FORMAT}\n`);
  return folder;
}

/** Whether the format's version is recorded. State written by a later release is refused, and so left alone. */
export function checkFormat(root: string): boolean {
  const stored = readBytes(`${root}${STATE}/format`);
  if (Number(stored?.toString()) > FORMAT) {
    throw new UserError(`${root}${STATE} was written by a later Librarian. Update this one to change the bundle.`);
  }
  return stored !== null;
}
