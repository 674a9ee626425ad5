import { delimiter, isAbsolute, join } from "node:path";
import { realPath } from "@librarian/clients/edit";

const TEMPORARY_FOLDER = /\/(bun-node-[^/]*|node_modules\/\.bin|\.tools\/bin)$/;

/**
 * The path under which to store the running Bun. A link on the PATH outlives an upgrade, where the file behind it
 * (as in Homebrew's Cellar) does not. The links that `bun run` and a project's packages add are passed over.
 */
export function stableBunPath(running: string, path = ""): string {
  const folders = path.split(delimiter).filter((folder) => isAbsolute(folder) && !TEMPORARY_FOLDER.test(folder));
  const links = folders.map((folder) => join(folder, "bun"));
  return links.find((link) => realPath(link) === realPath(running)) ?? running;
}
