import { dirname, join, resolve } from "node:path";
import { isTable, stringsAt, type Table, tableAt, valueAt } from "../document.ts";
import { CannotStart, type Dialect } from "../entry.ts";
import { folderFromEnv } from "../folders.ts";
import { SERVER_NAME } from "../librarian-entry.ts";
import { type Client, forFolder, namesIn, realPath, Scan } from "../scan.ts";
import type { Machine, ServerEntry, Variables } from "../types.ts";
import { braces } from "../variables.ts";
import { policyAgainst } from "./claude-code-policy.ts";

export function claudeFolder(machine: Machine): string {
  return folderFromEnv(machine, "CLAUDE_CONFIG_DIR", ".claude");
}

export function claudeCodeFile(machine: Machine): string {
  return join(folderFromEnv(machine, "CLAUDE_CONFIG_DIR", "."), ".claude.json");
}

/** The folder of settings that goes with a `.claude.json`. */
export function claudeFolderOf({ home }: Machine, file: string): string {
  return dirname(file) === home ? join(home, ".claude") : dirname(file);
}

/** Says why the administrator's settings, or the user's in `folder`, keep Librarian from running, if they do. */
export function claudeCodeRefusal(
  machine: Machine,
  folder: string,
  { command, args }: { command: string; args: string[] },
): string | undefined {
  const scan = new Scan("claude-code", machine);
  const managed = join(managedFolder(machine), "managed-mcp.json");
  const { mcpServers } = scan.read(managed);
  if (isTable(mcpServers)) return SERVER_NAME in mcpServers ? undefined : `It is not in ${managed}.`;
  const own = [scan.read(join(folder, "settings.json"))];
  const connection = { transport: "stdio" as const, command, args, env: {} };
  return policyAgainst(SERVER_NAME, connection, managedSettings(scan), own) || undefined;
}

/** Whether Librarian's own plugin is installed and enabled. */
export function hasClaudeCodePlugin(machine: Machine): boolean {
  return plugins(new Scan("claude-code", machine)).some(({ name, enabled }) => name === SERVER_NAME && enabled);
}

/** The servers that `~/.claude.json` lists under single projects, whichever project the caller works in. */
export function claudeCodeProjectServers(machine: Machine): { name: string; project: string }[] {
  const projects = tableAt(new Scan("claude-code", machine).read(claudeCodeFile(machine)), "projects");
  return Object.keys(projects).flatMap((project) =>
    Object.keys(tableAt(projects, project, "mcpServers")).map((name) => ({ name, project })),
  );
}

export const claudeCode: Client = {
  id: "claude-code",
  title: "Claude Code",

  servers(scan) {
    const file = claudeCodeFile(scan.machine);
    const dialect = dialectOf(scan, {});
    const own = [
      ...scan.entriesOf({ file, scope: "local" }, tableAt(projectState(scan), "mcpServers"), dialect),
      ...scan.ancestors.flatMap((folder) =>
        scan.entries({ file: join(folder, ".mcp.json"), scope: "project" }, ["mcpServers"], { ...dialect, folder }),
      ),
      ...scan.entries({ file, scope: "user" }, ["mcpServers"], dialect),
      ...plugins(scan).flatMap((plugin) => pluginServers(scan, plugin)),
    ];

    const managed = join(managedFolder(scan.machine), "managed-mcp.json");
    if (!("mcpServers" in scan.read(managed))) return own;
    const reason = `${managed} replaces Claude Code's other lists.`;
    return [
      ...scan.entries({ file: managed, scope: "managed" }, ["mcpServers"], dialect),
      ...own.map(({ name, client, file, scope }) => ({
        name,
        client,
        file,
        scope,
        state: "shadowed" as const,
        reason,
      })),
    ];
  },

  skills: (scan) => [
    ...scan.skillPlaces([join(claudeFolder(scan.machine), "skills")], [".claude/skills"]),
    ...plugins(scan)
      .filter((plugin) => plugin.enabled)
      .map((plugin) => ({ path: join(plugin.root, "skills"), scope: "plugin" as const, owner: plugin.name })),
  ],
};

/** What `~/.claude.json` holds for this project, and for the home folder when Claude Code is started there. */
function projectState(scan: Scan): Table {
  const projects = tableAt(scan.read(claudeCodeFile(scan.machine)), "projects");
  const folders = [...scan.projects, ...(scan.machine.project ? [scan.machine.project] : [])];
  return folders.map((folder) => forFolder(projects, folder)).find(isTable) ?? {};
}

/** The settings files, the weakest first. A project could approve itself, so its own count only once it is trusted. */
function settings(scan: Scan): Table[] {
  const trusted = projectState(scan).hasTrustDialogAccepted === true ? scan.projects : [];
  return [
    join(claudeFolder(scan.machine), "settings.json"),
    ...trusted.flatMap((root) => [join(root, ".claude/settings.json"), join(root, ".claude/settings.local.json")]),
  ].map((file) => scan.read(file));
}

function managedFolder({ platform, systemRoot = "/" }: Machine): string {
  return join(systemRoot, platform === "darwin" ? "Library/Application Support/ClaudeCode" : "etc/claude-code");
}

/** The settings that an administrator has put in files. */
function managedSettings(scan: Scan): Table[] {
  const base = join(managedFolder(scan.machine), "managed-settings");
  const parts = namesIn(`${base}.d`).filter((name) => name.endsWith(".json"));
  return [`${base}.json`, ...parts.map((name) => join(`${base}.d`, name))].map((file) => scan.read(file));
}

function dialectOf(scan: Scan, extra: Variables): Dialect {
  const state = projectState(scan);
  const layers = [state, ...settings(scan)];
  const listed = (key: string, name: string) => layers.some((layer) => stringsAt(layer, key).includes(name));
  const approvesAll = layers.findLast((layer) => "enableAllProjectMcpServers" in layer)?.enableAllProjectMcpServers;
  const expand = braces({ ...scan.machine.env, ...extra });
  return {
    disabled: (_entry, name) => listed("disabledMcpServers", name) && "It is in this project's disabledMcpServers.",
    trustsProject: state.hasTrustDialogAccepted === true,
    forbidden: (name, connection) => policyAgainst(name, connection, managedSettings(scan), layers),
    unapproved(name) {
      if (listed("disabledMcpjsonServers", name)) return "It was rejected in Claude Code.";
      const approved = approvesAll === true || listed("enabledMcpjsonServers", name);
      return !approved && "It has not been approved. Start Claude Code in the project and approve it there.";
    },
    normalize(entry) {
      if (entry.headersHelper) throw new CannotStart("unresolved", "Its headers come from a headersHelper command.");
      if (entry.url && !entry.type && !entry.command) {
        throw new CannotStart("invalid", 'Claude Code needs "type": "http" or "sse" beside url.');
      }
      return entry;
    },
    expand(text, field, unset) {
      const option = text.match(/\$\{user_config\.\w+\}/)?.[0];
      if (option) throw new CannotStart("unresolved", `It needs ${option}, which only Claude Code can supply.`);
      return expand(text, field, unset);
    },
  };
}

interface Plugin {
  /** `<name>@<marketplace>` */
  id: string;
  name: string;
  root: string;
  enabled: boolean;
}

/** The plugins installed for the user or for this project. */
function plugins(scan: Scan): Plugin[] {
  const installed = tableAt(scan.read(join(claudeFolder(scan.machine), "plugins/installed_plugins.json")), "plugins");
  const enabled: Table = Object.assign({}, ...settings(scan).map((layer) => tableAt(layer, "enabledPlugins")));
  const here = scan.projects.map(realPath);
  return Object.entries(installed).flatMap(([id, value]) => {
    const installs = [value].flat().filter(isTable);
    const install =
      installs.find(({ projectPath }) => typeof projectPath === "string" && here.includes(realPath(projectPath))) ??
      installs.find(({ projectPath }) => projectPath === undefined);
    if (typeof install?.installPath !== "string") return [];
    return [{ id, name: id.replace(/@[^@]*$/, ""), root: install.installPath, enabled: enabled[id] === true }];
  });
}

function pluginServers(scan: Scan, plugin: Plugin): ServerEntry[] {
  const common = dialectOf(scan, {
    CLAUDE_PLUGIN_ROOT: plugin.root,
    CLAUDE_PLUGIN_DATA: join(claudeFolder(scan.machine), "plugins/data", plugin.id.replace(/[^\w-]/g, "-")),
    CLAUDE_PROJECT_DIR: scan.projects[0] ?? scan.machine.home,
  });
  const dialect: Dialect = {
    ...common,
    disabled: (entry, name) =>
      plugin.enabled
        ? (common.disabled?.(entry, `plugin:${plugin.name}:${name}`) ?? false)
        : `The plugin ${plugin.id} is not enabled.`,
    forbidden: (name, connection) => common.forbidden?.(`plugin:${plugin.name}:${name}`, connection) ?? false,
  };
  const manifest = join(plugin.root, ".claude-plugin/plugin.json");
  const declared = [valueAt(scan.read(manifest), "mcpServers")].flat();
  const paths = [".mcp.json", ...declared.filter((item) => typeof item === "string")];
  const lists = [
    ...declared.filter(isTable).map((table) => ({ file: manifest, table })),
    ...[...new Set(paths.map((path) => resolve(plugin.root, path)))].map((file) => ({ file, table: scan.read(file) })),
  ];
  // A plugin's file may leave out the `mcpServers` wrapper.
  return lists.flatMap(({ file, table }) =>
    scan.entriesOf(
      { file, scope: "plugin", owner: plugin.name },
      isTable(table.mcpServers) ? table.mcpServers : table,
      dialect,
    ),
  );
}
