import { existsSync } from "node:fs";
import { claudeCode } from "./known/claude-code.ts";
import { claudeDesktop } from "./known/claude-desktop.ts";
import { codex } from "./known/codex.ts";
import { custom } from "./known/custom.ts";
import { cursor, vsCode, windsurf, zed } from "./known/editors.ts";
import { gemini } from "./known/gemini.ts";
import { hermes, omp } from "./known/harnesses.ts";
import { openCode } from "./known/opencode.ts";
import { realPath, Scan } from "./scan.ts";
import type { ClientId, Discovery, Machine, ServerEntry, SkillFolder } from "./types.ts";

const CLIENTS = [
  custom,
  claudeCode,
  claudeDesktop,
  codex,
  cursor,
  vsCode,
  gemini,
  openCode,
  windsurf,
  zed,
  hermes,
  omp,
];

/** A client's name as people know it. */
export function clientTitle(id: ClientId): string {
  return CLIENTS.find((client) => client.id === id)?.title ?? id;
}

/**
 * Every MCP server that the user's clients list. It only reads files. Only an `enabled` entry has a connection;
 * a name can still occur once for each client and harness profile.
 */
export function discoverServers(machine: Machine): Discovery {
  const discovery: Discovery = { servers: [], problems: [] };
  for (const client of CLIENTS) {
    const scan = new Scan(client.id, machine);
    discovery.servers.push(...withPrecedence(client.servers(scan)));
    discovery.problems.push(...scan.problems);
  }
  return discovery;
}

/** The root of the project that the caller works in: that of its Git repository, or else the folder itself. */
export function projectRoot(machine: Machine): string | undefined {
  const root = new Scan("custom", machine).projects.at(-1);
  return root && realPath(root);
}

/** The skill folders that exist, each once however many clients or links lead to it. */
export function skillFolders(machine: Machine): SkillFolder[] {
  const folders = new Map<string, SkillFolder>();
  for (const client of CLIENTS) {
    for (const place of client.skills?.(new Scan(client.id, machine)) ?? []) {
      if (!existsSync(place.path)) continue;
      const path = realPath(place.path);
      const folder = folders.get(path) ?? { ...place, path, clients: [] };
      if (!folder.clients.includes(client.id)) folder.clients.push(client.id);
      folders.set(path, folder);
    }
  }
  return [...folders.values()];
}

/** Marks the entries that an earlier one of the same name hides. One that its client does not load hides nothing. */
function withPrecedence(entries: ServerEntry[]): ServerEntry[] {
  const winners = new Map<string, ServerEntry>();
  return entries.map((entry) => {
    const key = JSON.stringify([entry.owner, entry.name]);
    const winner = winners.get(key);
    if (!winner && entry.state !== "unapproved" && entry.state !== "invalid") winners.set(key, entry);
    if (!winner || entry.state === "self") return entry;
    const { name, client, file, scope, owner } = entry;
    const reason = `The ${winner.scope} entry in ${winner.file} takes precedence.`;
    return { name, client, file, scope, owner, state: "shadowed", reason };
  });
}
