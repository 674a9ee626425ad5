import { isAbsolute, relative } from "node:path";
import { CannotStart, type Dialect } from "./entry.ts";

/** A variable in any client's spelling: `${name}`, `$NAME` or `{env:NAME}`. */
const VARIABLE = /\$?\{[^}]*\}|\$\w+/g;

const REASON =
  "It uses files of this project, and its client records no trust in the project that Librarian can read. " +
  "Trust the project in that client, or list the server in the file that MCP_LIBRARIAN_CONFIG names.";

/**
 * The dialect for a user's own entries in a project that nobody has trusted. It refuses an entry that leads into the
 * project, as `${workspaceFolder}` does. The folder alone is enough, since `uv run --directory` runs what is in it.
 */
export function keptOutOf(projects: string[], dialect: Dialect): Dialect {
  const refuseInside = (path: string | undefined): void => {
    if (path && projects.some((project) => isWithin(project, path))) throw new CannotStart("unapproved", REASON);
  };
  return {
    ...dialect,
    expand(text, field, unset) {
      if (!dialect.expand) return text;
      for (const [variable] of text.matchAll(VARIABLE)) refuseInside(dialect.expand(variable, field, new Set()));
      return dialect.expand(text, field, unset);
    },
    supplied(entry) {
      refuseInside(dialect.suppliedFrom?.(entry));
      return dialect.supplied?.(entry) ?? {};
    },
  };
}

export function isWithin(folder: string, path: string): boolean {
  return isAbsolute(path) && relative(folder, path).split("/")[0] !== "..";
}
