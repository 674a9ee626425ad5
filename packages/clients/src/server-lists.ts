import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isTable, stringsAt, type Table, valueAt } from "./document.ts";
import { claudeCodeFile, claudeCodeRefusal, claudeFolder, claudeFolderOf } from "./known/claude-code.ts";
import { claudeDesktopFile } from "./known/claude-desktop.ts";
import { codexFolder } from "./known/codex.ts";
import { cursorFile, vsCodeFile, vsCodeProfileFiles } from "./known/editors.ts";
import { geminiFolder } from "./known/gemini.ts";
import { openCodeFiles, openCodeFolder, openCodeKey } from "./known/opencode.ts";
import type { Profile } from "./profiles.ts";
import type { Machine, Variables } from "./types.ts";

/** The clients that `--client` names. */
export const REGISTRABLE = [
  "claude-code",
  "claude-desktop",
  "codex",
  "cursor",
  "vscode",
  "gemini",
  "opencode",
] as const;
export type Registrable = (typeof REGISTRABLE)[number];

/** How long a client waits for one call, where its entry can say so. It outlasts a worker's ten-minute turn. */
export const CALL_TIMEOUT_SECONDS = 900;

/** How a client is to start Librarian. */
export interface Launch {
  command: string;
  args: string[];
  /** A variable that is `undefined` must not be in the entry. */
  env: Variables;
  /** Variables that a client with a long call timeout also sets, unless the user has given them a value there. */
  longWaitEnv: Record<string, string>;
  /** Names of variables to hand on, for clients that filter their servers' environment. */
  forward: string[];
}

/** One value that Librarian keeps in its entry. All else in the entry is the user's. */
export interface Field {
  path: string[];
  value: unknown;
  /** Whether another value will do as well. */
  accepts?(current: unknown): boolean;
}

/** The place of Librarian's entry in one config file. */
export interface ServerList {
  file: string;
  /** The keys that lead to the table of servers. */
  key(config: Table): string[];
  /** The paths of the lists that switch a server off by name. */
  blockLists?: string[][];
  /** The paths of the lists that, in this config, allow only the servers that they name. */
  allowLists?(config: Table): string[][];
  fields(launch: Launch, entry: Table): Field[];
  /** Says why the client's policy leaves Librarian out although it is listed, if it does. */
  forbidden?(launch: Launch): string | undefined;
  /** What the user should know about this client, even when the entry is in order. */
  notice?: string;
}

const GEMINI_NOTICE =
  "Gemini CLI starts no server in a folder that you have not trusted. With -p it offers Librarian's tools only if " +
  'you add "trust": true to this entry, which lets every tool run unasked.';

/** The folder that holds the settings and `skills/` that go with a client's `file`. Desktop clients and editors have none. */
export function clientFolder(machine: Machine, client: Registrable, file: string): string | undefined {
  if (client === "claude-code") return claudeFolderOf(machine, file);
  return ["codex", "gemini", "opencode"].includes(client) ? dirname(file) : undefined;
}

/** `file`, and those that the client reads in its place: each of VS Code's other profiles has a list of its own. */
export function withProfileFiles(client: Registrable, file: string): string[] {
  return client === "vscode" ? vsCodeProfileFiles(file) : [file];
}

/** Where a client keeps the servers of its user: in `file`, or else where this machine's variables say. */
export function clientServerList(machine: Machine, client: Registrable, file?: string): ServerList {
  const usual = usualServerList(machine, client);
  const list = { ...usual, file: file ?? usual.file };
  if (client !== "claude-code") return list;
  return { ...list, forbidden: (launch) => claudeCodeRefusal(machine, claudeFolderOf(machine, list.file), launch) };
}

function usualServerList(machine: Machine, client: Registrable): ServerList {
  const key = () => ["mcpServers"];
  switch (client) {
    case "claude-code":
      return {
        file: claudeCodeFile(machine),
        key,
        fields: (launch) => [stdio, ...launchFields(launch), ...longWait(launch)],
      };
    case "claude-desktop":
      return { file: claudeDesktopFile(machine), key, fields: launchFields };
    case "cursor":
      return { file: cursorFile(machine), key, fields: launchFields };
    case "vscode":
      return {
        file: vsCodeFile(machine),
        key: () => ["servers"],
        fields: (launch) => [stdio, ...launchFields(launch)],
      };
    case "gemini":
      return {
        file: join(geminiFolder(machine), "settings.json"),
        key,
        notice: GEMINI_NOTICE,
        blockLists: [["mcp", "excluded"]],
        allowLists: (config) => (stringsAt(config, "mcp", "allowed").length > 0 ? [["mcp", "allowed"]] : []),
        fields: (launch) => [
          ...launchFields(launch),
          ...longWait(launch),
          ...variableReferences(launch),
          timeout("timeout", 1000),
        ],
      };
    case "codex":
      return {
        file: join(codexFolder(machine), "config.toml"),
        key: () => ["mcp_servers"],
        fields: (launch, entry) => [
          ...launchFields(launch),
          ...longWait(launch),
          ...codexForwarding(launch, entry),
          timeout("tool_timeout_sec", 1),
        ],
      };
    case "opencode": {
      const files = openCodeFiles(openCodeFolder(machine));
      return {
        file: files.find(existsSync) ?? (files.at(-1) as string),
        key: openCodeKey,
        fields: (launch) => [
          { path: ["type"], value: "local" },
          { path: ["command"], value: [launch.command, ...launch.args] },
          ...variables("environment", launch.env),
        ],
      };
    }
  }
}

/** Where a Hermes or OMP profile keeps its servers. */
export function profileServerList({ harness, file, key }: Profile): ServerList {
  const rules: Record<Profile["harness"], Omit<ServerList, "file" | "key">> = {
    hermes: {
      allowLists: (config) => hermesAllowLists(config, key),
      fields: (launch) => [
        ...launchFields(launch),
        ...longWait(launch),
        ...variableReferences(launch),
        timeout("timeout", 1),
      ],
    },
    omp: {
      blockLists: [["disabledServers"]],
      fields: (launch) => [...launchFields(launch), ...longWait(launch), timeout("timeout", 1000)],
    },
  };
  return { file, key: () => [key], ...rules[harness] };
}

/** The clients that have left their files in this home folder. */
export function installedClients(machine: Machine): Registrable[] {
  return REGISTRABLE.filter((client) => {
    const { file } = clientServerList(machine, client);
    return existsSync(file) || existsSync(client === "claude-code" ? claudeFolder(machine) : dirname(file));
  });
}

/** Once a platform's toolsets name one MCP server, Hermes leaves out the rest. Only the CLI's list is edited. */
function hermesAllowLists(config: Table, key: string): string[][] {
  const path = ["platform_toolsets", "cli"];
  const isServer = (name: string) =>
    isTable(valueAt(config, key, name)) && valueAt(config, key, name, "enabled") !== false;
  const names = stringsAt(config, ...path);
  return names.some(isServer) && !names.includes("no_mcp") ? [path] : [];
}

const stdio: Field = { path: ["type"], value: "stdio" };

function launchFields({ command, args, env }: Launch): Field[] {
  return [{ path: ["command"], value: command }, { path: ["args"], value: args }, ...variables("env", env)];
}

function variables(key: string, env: Variables, accepts?: Field["accepts"]): Field[] {
  return Object.entries(env).map(([name, value]) => ({ path: [key, name], value, accepts }));
}

function longWait(launch: Launch): Field[] {
  return variables("env", launch.longWaitEnv, isGiven);
}

/** `${NAME}`, which the client fills in from its own environment, so that no key is written down. */
function variableReferences(launch: Launch): Field[] {
  return variables("env", Object.fromEntries(launch.forward.map((name) => [name, `\${${name}}`])), isGiven);
}

function codexForwarding(launch: Launch, entry: Table): Field[] {
  const missing = launch.forward.filter((name) => !stringsAt(entry, "env_vars").includes(name));
  if (missing.length === 0) return [];
  return [{ path: ["env_vars"], value: [...[valueAt(entry, "env_vars") ?? []].flat(), ...missing] }];
}

function timeout(key: string, perSecond: number): Field {
  const value = CALL_TIMEOUT_SECONDS * perSecond;
  return { path: [key], value, accepts: (current) => typeof current === "number" && current > value };
}

function isGiven(value: unknown): boolean {
  return value !== undefined && value !== null;
}
