import { delimiter, isAbsolute, join } from "node:path";
import { realPath } from "@librarian/clients/edit";

/**
 * The path under which to store the running Bun. A link on the PATH outlives an upgrade, where the file behind it
 * (as in Homebrew's Cellar) does not. The links that `bun run` and a project's packages add are passed over.
 */
export function lastingBun(running: string, path = ""): string {
  return (
    path
      .split(delimiter)
      .filter((folder) => isAbsolute(folder) && !/\/(bun-node-[^/]*|node_modules\/\.bin|\.tools\/bin)$/.test(folder))
      .map((folder) => join(folder, "bun"))
      .find((link) => realPath(link) === realPath(running)) ?? running
  );
}
