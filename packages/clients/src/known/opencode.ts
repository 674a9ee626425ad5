import { join } from "node:path";
import { isTable, type Table, tableAt } from "../document.ts";
import { switchedOff } from "../entry.ts";
import { absolute, configFolder } from "../folders.ts";
import type { Client, Scan } from "../scan.ts";
import type { Machine, Scope, ServerEntry } from "../types.ts";
import { openCodeVariables } from "../variables.ts";

export function openCodeFolder(machine: Machine): string {
  return join(configFolder(machine), "opencode");
}

/** The config files of one folder, the one that wins first. */
export function openCodeFiles(folder: string): string[] {
  return [join(folder, "opencode.jsonc"), join(folder, "opencode.json")];
}

/** Where a config keeps its servers: `mcp.servers` since version 2, and `mcp` before. */
export function openCodeKey(config: Table): string[] {
  const servers = tableAt(config, "mcp").servers;
  return isTable(servers) && typeof servers.type !== "string" ? ["mcp", "servers"] : ["mcp"];
}

export const openCode: Client = {
  id: "opencode",
  title: "OpenCode",
  servers(scan) {
    const { env, home } = scan.machine;
    const named = env.OPENCODE_CONFIG ? [absolute(env.OPENCODE_CONFIG, home)] : [];
    const project = scan.projects.flatMap((root) => [root, join(root, ".opencode")]).flatMap(openCodeFiles);
    return [
      ...project.flatMap((file) => serversIn(scan, file, "project")),
      ...[...named, ...openCodeFiles(openCodeFolder(scan.machine))].flatMap((file) => serversIn(scan, file, "user")),
    ];
  },
  skills: (scan) =>
    scan.skillPlaces([join(openCodeFolder(scan.machine), "skills")], [".opencode/skills", ".agents/skills"]),
};

function serversIn(scan: Scan, file: string, scope: Scope): ServerEntry[] {
  return scan.entries({ file, scope }, openCodeKey(scan.read(file)), {
    disabled: switchedOff,
    expand: openCodeVariables(scan.machine, file),
    normalize(entry) {
      const [command, ...args] = [entry.command].flat();
      return { ...entry, command, args, env: entry.environment };
    },
  });
}
