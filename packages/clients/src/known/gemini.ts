import { dirname, join, sep } from "node:path";
import { stringsAt, tableAt, valueAt } from "../document.ts";
import { type Dialect, type Expand, toolFilter } from "../entry.ts";
import { folderFromEnv } from "../folders.ts";
import { type Client, namesIn, realPath, type Scan } from "../scan.ts";
import type { Machine, Variables } from "../types.ts";
import { lookUp } from "../variables.ts";

export function geminiFolder(machine: Machine): string {
  return join(folderFromEnv(machine, "GEMINI_CLI_HOME", "."), ".gemini");
}

export const gemini: Client = {
  id: "gemini",
  title: "Gemini CLI",

  servers(scan) {
    const folder = geminiFolder(scan.machine);
    const file = join(folder, "settings.json");
    const projectFiles = scan.projects.map((root) => join(root, ".gemini/settings.json"));
    const trusted = isTrusted(scan);
    const layers = [file, ...(trusted ? projectFiles : [])].map((path) => scan.read(path));
    const switches = scan.read(join(folder, "mcp-server-enablement.json"));
    const env = { ...scan.variables(join(folder, ".env")), ...scan.machine.env };
    const dialect: Dialect = {
      disabled(_entry, name) {
        if (layers.some((layer) => stringsAt(layer, "mcp", "excluded").includes(name))) return "It is in mcp.excluded.";
        const allowed = layers.flatMap((layer) => stringsAt(layer, "mcp", "allowed"));
        if (allowed.length > 0 && !allowed.includes(name)) return "It is not in mcp.allowed.";
        return valueAt(switches, name.toLowerCase(), "enabled") === false && "It is switched off in Gemini CLI.";
      },
      trustsProject: trusted,
      unapproved: () => !trusted && "The folder is not trusted in Gemini CLI.",
      normalize: (entry) => (entry.httpUrl ? { ...entry, type: "http", url: entry.httpUrl } : entry),
      expand: dollars(env),
      tools: (entry) => toolFilter(entry, "includeTools", "excludeTools"),
    };
    return [
      ...projectFiles.flatMap((file) => scan.entries({ file, scope: "project" }, ["mcpServers"], dialect)),
      ...scan.entries({ file, scope: "user" }, ["mcpServers"], dialect),
      ...extensions(scan).flatMap(({ name, root, enabled }) =>
        scan.entries({ file: join(root, "gemini-extension.json"), scope: "plugin", owner: name }, ["mcpServers"], {
          ...dialect,
          ...(!enabled && { disabled: () => `The extension ${name} is disabled.` }),
          expand: dollars({
            ...scan.variables(join(root, ".env")),
            ...env,
            extensionPath: root,
            workspacePath: scan.projects[0] ?? scan.machine.home,
            pathSeparator: sep,
            "/": sep,
          }),
        }),
      ),
    ];
  },

  skills: (scan) => [
    ...scan.skillPlaces(
      [".agents/skills", join(geminiFolder(scan.machine), "skills")],
      [".agents/skills", ".gemini/skills"],
    ),
    ...extensions(scan)
      .filter(({ enabled }) => enabled)
      .map(({ name, root }) => ({ path: join(root, "skills"), scope: "plugin" as const, owner: name })),
  ],
};

/** `$NAME`, `${NAME}` and `${NAME:-default}`. An unset variable becomes empty in `env`, and stays elsewhere. */
function dollars(env: Variables): Expand {
  return (text, field, unset) =>
    text.replace(/\$(?:([A-Za-z_]\w*)|\{(\w+|\/)(?::-([^}]*))?\})/g, (written, bare, braced, fallback) =>
      fallback === undefined
        ? lookUp(env, bare ?? braced, unset, field === "env" ? "" : written)
        : env[braced] || fallback,
    );
}

/** Whether `trustedFolders.json` trusts the project. The rule with the longest path decides. */
function isTrusted(scan: Scan): boolean {
  if (!scan.projects[0]) return false;
  const project = realPath(scan.projects[0]) + sep;
  const rule = Object.entries(scan.read(join(geminiFolder(scan.machine), "trustedFolders.json")))
    .filter(([path, level]) => project.startsWith(join(realPath(level === "TRUST_PARENT" ? dirname(path) : path), sep)))
    .sort(([a], [b]) => b.length - a.length)[0];
  return rule?.[1] === "TRUST_FOLDER" || rule?.[1] === "TRUST_PARENT";
}

/** An extension's overrides are folders, with `*` for everything below and `!` for off. The last that matches decides. */
function extensions(scan: Scan): { name: string; root: string; enabled: boolean }[] {
  const folder = join(geminiFolder(scan.machine), "extensions");
  const switches = scan.read(join(folder, "extension-enablement.json"));
  const here = join(scan.projects[0] ?? scan.machine.home, sep);
  return namesIn(folder).map((name) => {
    const rule = stringsAt(tableAt(switches, name), "overrides").findLast((override) => {
      const path = override.replace(/^!/, "");
      return path.endsWith("*") ? here.startsWith(path.slice(0, -1)) : here === join(path, sep);
    });
    // `gemini extensions link` leaves only a pointer here.
    const { type, source } = scan.read(join(folder, name, ".gemini-extension-install.json"));
    const root = type === "link" && typeof source === "string" ? source : join(folder, name);
    return { name, root, enabled: !rule?.startsWith("!") };
  });
}
