import { UserError } from "@librarian/base/errors";
import { isReserved } from "../paths.ts";

/** Refuses a name for a new concept. `path` is `input`, located. */
export function checkNewName(input: string, path: string): void {
  if (!/\.md$/i.test(input)) throw new UserError(`A concept's path ends in .md. Use ${path}.`);
  if (isReserved(path.toLowerCase()))
    throw new UserError(`${path} is too like index.md or log.md. Choose another name.`);
}
