import { join } from "node:path";
import { isTable, type Table, tableAt } from "../document.ts";
import { switchedOff } from "../entry.ts";
import { absolute, configFolder } from "../folders.ts";
import { type Client, mergedServers, type Scan } from "../scan.ts";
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
    const namedFolder = env.OPENCODE_CONFIG_DIR ? [absolute(env.OPENCODE_CONFIG_DIR, home)] : [];
    const global = openCodeFolder(scan.machine);
    const inScope = (scope: Scope, files: string[]) => files.map((file) => ({ file, scope }));
    const layers = [
      ...inScope("user", [...namedFolder, join(home, ".opencode")].flatMap(openCodeFiles)),
      ...inScope("project", scan.ancestors.map((folder) => join(folder, ".opencode")).flatMap(openCodeFiles)),
      ...inScope("project", scan.ancestors.flatMap(openCodeFiles)),
      ...inScope("user", [...named, ...openCodeFiles(global), join(global, "config.json")]),
    ];
    return layers.flatMap((layer, index) => serversIn(scan, layer, layers.slice(index + 1)));
  },
  skills: (scan) =>
    scan.skillPlaces([join(openCodeFolder(scan.machine), "skills")], [".opencode/skills", ".agents/skills"]),
};

interface Layer {
  file: string;
  scope: Scope;
}

/** Version 1 lays an entry over those of its name in `weaker` files. Version 2 takes it whole. */
function serversIn(scan: Scan, layer: Layer, weaker: Layer[]): ServerEntry[] {
  const key = openCodeKey(scan.read(layer.file));
  // Nothing of a project's, which nobody has approved, gets into a user's entry.
  const under = key.length === 1 ? weaker.filter(({ scope }) => scope === "user" || layer.scope === "project") : [];
  const tables = under.map(({ file }) => tableAt(scan.read(file), ...key));
  return scan.entriesOf(layer, mergedServers([scan.serversAt(layer.file, key), ...tables]), {
    disabled: switchedOff,
    expand: openCodeVariables(scan.machine, layer.file),
    normalize(entry) {
      const [command, ...args] = [entry.command].flat();
      return { ...entry, command, args, env: entry.environment };
    },
  });
}
