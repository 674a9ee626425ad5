import { existsSync } from "node:fs";
import { switchedOff } from "../entry.ts";
import { absolute } from "../folders.ts";
import type { Client } from "../scan.ts";
import { braces } from "../variables.ts";

/** The file that `MCP_LIBRARIAN_CONFIG` names: an `mcpServers` object, for servers that no known client lists. */
export const custom: Client = {
  id: "custom",
  title: "MCP_LIBRARIAN_CONFIG",
  servers(scan) {
    const { env, home, project } = scan.machine;
    if (!env.MCP_LIBRARIAN_CONFIG) return [];
    const file = absolute(env.MCP_LIBRARIAN_CONFIG, home, project);
    if (!existsSync(file)) scan.report(file, "MCP_LIBRARIAN_CONFIG names it, but it does not exist");
    return scan.entries({ file, scope: "user" }, ["mcpServers"], {
      disabled: switchedOff,
      expand: braces(env),
      folder: project,
    });
  },
};
