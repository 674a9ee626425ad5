import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { UserError } from "@librarian/base/errors";
import { isReserved, statOf } from "../paths.ts";
import { foldCase } from "../spelling.ts";
import type { Staging } from "./staging.ts";

/** Refuses a name for a new concept. `path` is `input`, located. */
export function checkNewName(staging: Staging, input: string, path: string): void {
  if (!/\.md$/i.test(input)) throw new UserError(`A concept's path ends in .md. Use ${path}.`);
  if (isReserved(path.toLowerCase()))
    throw new UserError(`${path} is too like index.md or log.md. Choose another name.`);
  checkCaseClash(staging, path);
}

/** Refuses a name that differs only in case from another in its folder. `movedFrom` gives up its own name. */
export function checkCaseClash({ kb, overlay }: Staging, path: string, movedFrom?: string): void {
  const folder = posix.dirname(path);
  const names = statOf(kb.root + folder)?.isDirectory() ? readdirSync(kb.root + folder) : [];
  const drafted = [...overlay.keys()].filter((other) => posix.dirname(other) === folder);
  const clash = [...names.map((name) => posix.join(folder, name)), ...drafted]
    .filter((other) => other !== path && other !== movedFrom && overlay.get(other) !== null)
    .find((other) => foldCase(other) === foldCase(path));
  if (!clash) return;
  throw new UserError(
    `${path} differs only in case from ${clash}, and some disks cannot hold both. Edit that one, or choose another name.`,
  );
}
