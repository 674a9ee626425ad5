import { join } from "node:path";
import { parseEnv } from "node:util";
import { isTable, type Table, tableAt } from "../document.ts";
import { CannotStart, type Dialect, switchedOff, toolFilter } from "../entry.ts";
import { absolute, applicationFolder, configFolder, folderFromEnv } from "../folders.ts";
import { type Client, namesIn, type Scan } from "../scan.ts";
import type { Machine, ServerEntry, Variables } from "../types.ts";
import { braces, editorVariables, fileValue } from "../variables.ts";

export function cursorFile(machine: Machine): string {
  return join(machine.home, ".cursor/mcp.json");
}

export function vsCodeFile(machine: Machine, edition = "Code"): string {
  return join(applicationFolder(machine), edition, "User/mcp.json");
}

/** The default profile's `file`, then that of each other profile. `builtin` holds VS Code's own. */
export function vsCodeProfileFiles(file: string): string[] {
  const profiles = join(file, "../profiles");
  const names = namesIn(profiles).filter((name) => name !== "builtin");
  return [file, ...names.map((name) => join(profiles, name, "mcp.json"))];
}

export const cursor: Client = {
  id: "cursor",
  title: "Cursor",
  servers: (scan) => layered(scan, ".cursor/mcp.json", [cursorFile(scan.machine)], "mcpServers", editorDialect(scan)),
  skills: (scan) => scan.skillPlaces([".cursor/skills"], [".cursor/skills"]),
};

export const vsCode: Client = {
  id: "vscode",
  title: "VS Code",
  servers(scan) {
    const files = ["Code", "Code - Insiders"].flatMap((edition) =>
      vsCodeProfileFiles(vsCodeFile(scan.machine, edition)),
    );
    // The portable form's project file is `.mcp.json`, which is read as Claude Code's: only it records approvals.
    const portable = join(copilotFolder(scan.machine), "mcp-config.json");
    return [
      ...layered(scan, ".vscode/mcp.json", files, "servers", editorDialect(scan)),
      ...scan.entries({ file: portable, scope: "user" }, ["mcpServers"], { expand: braces(scan.machine.env) }),
    ];
  },
  skills: (scan) =>
    scan.skillPlaces(
      [join(copilotFolder(scan.machine), "skills"), ".claude/skills", ".agents/skills"],
      [".github/skills", ".claude/skills", ".agents/skills"],
    ),
};

export const windsurf: Client = {
  id: "windsurf",
  title: "Windsurf",
  servers: (scan) =>
    scan.entries(
      { file: join(scan.machine.home, ".codeium/windsurf/mcp_config.json"), scope: "user" },
      ["mcpServers"],
      {
        ...editorDialect(scan),
        normalize: (entry) => ({ ...entry, url: entry.serverUrl ?? entry.url }),
        tools: (entry) => toolFilter(entry, "enabledTools", "disabledTools"),
      },
    ),
  skills: (scan) => scan.skillPlaces([".codeium/windsurf/skills"], [".windsurf/skills"]),
};

export const zed: Client = {
  id: "zed",
  title: "Zed",
  servers: (scan) =>
    layered(scan, ".zed/settings.json", [join(configFolder(scan.machine), "zed/settings.json")], "context_servers", {
      disabled: switchedOff,
      normalize(entry) {
        if (isTable(entry.command)) return { ...entry.command, command: tableAt(entry, "command").path };
        if (entry.command || entry.url || !entry.settings) return entry;
        throw new CannotStart("unsupported", "A Zed extension starts it.");
      },
    }),
};

function copilotFolder(machine: Machine): string {
  return folderFromEnv(machine, "COPILOT_HOME", ".copilot");
}

/** The project's file, then the user's. */
function layered(scan: Scan, project: string, user: string[], key: string, dialect: Dialect): ServerEntry[] {
  return [
    ...scan.projects.flatMap((root) => scan.entries({ file: join(root, project), scope: "project" }, [key], dialect)),
    ...user.flatMap((file) => scan.entries({ file, scope: "user" }, [key], dialect)),
  ];
}

function editorDialect(scan: Scan): Dialect {
  const [workspace] = scan.projects;
  const expand = editorVariables(scan.machine, workspace);
  const suppliedFrom = ({ envFile, url }: Table): string | undefined => {
    if (typeof envFile !== "string" || url) return undefined;
    return absolute(expand(envFile, "env", new Set()), scan.machine.home, workspace);
  };
  return {
    disabled: switchedOff,
    expand,
    suppliedFrom,
    supplied(entry) {
      const file = suppliedFrom(entry);
      return file ? (parseEnv(fileValue(file)) as Variables) : {};
    },
  };
}
