import { join } from "node:path";
import { isTable, type Table, tableAt, valueAt } from "../document.ts";
import { CannotStart, type Dialect, switchedOff, toolFilter } from "../entry.ts";
import { folderFromEnv } from "../folders.ts";
import { type Client, forFolder, mergedServers } from "../scan.ts";
import type { Machine, Variables } from "../types.ts";
import { codexPluginServers } from "./codex-plugins.ts";

export function codexFolder(machine: Machine): string {
  return folderFromEnv(machine, "CODEX_HOME", ".codex");
}

export const codex: Client = {
  id: "codex",
  title: "Codex",

  servers(scan) {
    const file = join(codexFolder(scan.machine), "config.toml");
    const user = scan.read(file);
    const trust = scan.ancestors
      .map((folder) => valueAt(forFolder(tableAt(user, "projects"), folder), "trust_level"))
      .find((level) => level !== undefined);
    const dialect: Dialect = {
      disabled: switchedOff,
      unapproved: () => trust !== "trusted" && "The project is not trusted in Codex.",
      normalize(entry) {
        if (entry.command && entry.url)
          throw new CannotStart("invalid", "Codex refuses an entry with command and url.");
        return { ...entry, headers: entry.http_headers };
      },
      supplied: (entry) => (entry.url ? headers(entry, scan.machine.env) : forwarded(entry, scan.machine.env)),
      tools: (entry) => toolFilter(entry, "enabled_tools", "disabled_tools"),
    };
    const files = scan.ancestors.map((folder) => join(folder, ".codex/config.toml"));
    const tables = [...files, file].map((each) => tableAt(scan.read(each), "mcp_servers"));
    return [
      ...files.flatMap((file, index) =>
        scan.entriesOf({ file, scope: "project" }, mergedServers(tables.slice(index)), dialect),
      ),
      ...scan.entries({ file, scope: "user" }, ["mcp_servers"], dialect),
      ...codexPluginServers(scan, codexFolder(scan.machine), user, dialect),
    ];
  },

  skills: (scan) => scan.skillPlaces([join(codexFolder(scan.machine), "skills"), ".agents/skills"], [".agents/skills"]),
};

function forwarded(entry: Table, env: Variables): Variables {
  const names = [entry.env_vars ?? []].flat().map((item) => String(isTable(item) ? item.name : item));
  return Object.fromEntries(names.map((name) => [name, env[name]]));
}

function headers(entry: Table, env: Variables): Variables {
  const named = Object.entries(tableAt(entry, "env_http_headers")).map(([header, name]) => [header, env[String(name)]]);
  const variable = entry.bearer_token_env_var;
  if (typeof variable !== "string") return Object.fromEntries(named);
  if (!env[variable]) throw new CannotStart("unresolved", "The variable that bearer_token_env_var names is not set.");
  return { ...Object.fromEntries(named), Authorization: `Bearer ${env[variable]}` };
}
