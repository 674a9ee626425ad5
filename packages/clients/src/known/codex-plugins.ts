import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isTable, type Table, tableAt, valueAt } from "../document.ts";
import { type Dialect, switchedOff } from "../entry.ts";
import { namesIn, overlay, type Scan } from "../scan.ts";
import type { ServerEntry } from "../types.ts";

/** The servers of the plugins that `config` lists and that are installed in Codex's `folder`. */
export function codexPluginServers(scan: Scan, folder: string, config: Table, dialect: Dialect): ServerEntry[] {
  if (valueAt(config, "features", "plugins") === false) return [];
  return Object.keys(tableAt(config, "plugins")).flatMap((id) => {
    const [name = "", marketplace = ""] = id.split("@");
    const root = installedVersion(join(folder, "plugins/cache", marketplace, name));
    if (!root) return [];
    const settings = tableAt(config, "plugins", id);
    const { file, servers } = serverList(scan, root);
    const entries = Object.entries(servers).map(([server, entry]) => {
      if (!isTable(entry)) return [server, entry];
      const placed = typeof entry.cwd === "string" ? { ...entry, cwd: resolve(root, entry.cwd) } : entry;
      return [server, overlay(placed, tableAt(settings, "mcp_servers", server))];
    });
    return scan.entriesOf({ file, scope: "plugin", owner: name }, Object.fromEntries(entries), {
      ...dialect,
      disabled: (entry) => (settings.enabled === false ? `The plugin ${id} is not enabled.` : switchedOff(entry)),
    });
  });
}

/** Codex takes the version named `local`, else the highest. */
function installedVersion(folder: string): string | undefined {
  const versions = namesIn(folder).sort(new Intl.Collator("en", { numeric: true }).compare);
  const version = versions.includes("local") ? "local" : versions.at(-1);
  return version && join(folder, version);
}

function serverList(scan: Scan, root: string): { file: string; servers: Table } {
  const manifests = [".codex-plugin", ".claude-plugin"].map((name) => join(root, name, "plugin.json"));
  const manifest = manifests.find(existsSync);
  const declared = manifest && scan.read(manifest).mcpServers;
  if (manifest && isTable(declared)) return { file: manifest, servers: declared };
  const file = resolve(root, typeof declared === "string" ? declared : ".mcp.json");
  const table = scan.read(file);
  return { file, servers: isTable(table.mcpServers) ? table.mcpServers : table };
}
