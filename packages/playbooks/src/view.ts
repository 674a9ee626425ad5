import { categoryOf, groupsOf, notesOf, summaryOf, toolsOf } from "./help/entries.ts";
import type { Manifest } from "./manifest/manifest.ts";
import { toToml } from "./manifest/toml.ts";
import type { ListedServer, Note, Tool, ToolList } from "./types.ts";

/** A server in a list, as plain data. */
export interface ServerSummary {
  name: string;
  category: string;
  summary: string;
  clients: string[];
  problem?: string;
  /** Undefined with no tool list. */
  source?: ToolList["source"];
  toolNames: string[];
  hasPlaybook: boolean;
  noteCount: number;
  staleCount: number;
}

/** All of a server, as plain data. */
export interface ServerDetail extends ServerSummary {
  playbook?: { path: string; manifest: Manifest; toml: string };
  toolsPath?: string;
  groups: { name: string; tools: Tool[] }[];
  notes: (Note & { path: string })[];
}

export function summarize(server: ListedServer): ServerSummary {
  const { name, clients, problem, list, playbook } = server;
  const notes = notesOf(server);
  return {
    name,
    category: categoryOf(server),
    summary: summaryOf(server),
    clients,
    problem,
    source: list?.source,
    toolNames: toolsOf(server).map((tool) => tool.name),
    hasPlaybook: playbook !== undefined,
    noteCount: notes.length,
    staleCount: notes.filter((note) => note.stale).length,
  };
}

export function detailOf(server: ListedServer): ServerDetail {
  const { playbook, list } = server;
  return {
    ...summarize(server),
    playbook: playbook && { path: playbook.path, manifest: playbook.manifest, toml: toToml(playbook.manifest) },
    toolsPath: list?.path,
    groups: [...groupsOf(server)].map(([name, tools]) => ({ name, tools })),
    notes: notesOf(server).map(({ bytes: _, ...note }) => note),
  };
}
