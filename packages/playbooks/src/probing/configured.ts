import { clip, oneLine } from "@librarian/base/text";
import { clientTitle, discoverServers, type FileProblem, type Machine, type ServerEntry } from "@librarian/clients";
import { isOwnName, nameKey } from "../names.ts";

export type Enabled = Extract<ServerEntry, { state: "enabled" }>;

/** One name in the clients' configs, over all the clients that list it. */
export interface ConfiguredServer {
  name: string;
  clients: string[];
  /** The entries that may be started, in order of precedence. */
  enabled: Enabled[];
  /** Set when no entry may be started, with the reason. `inUse` is true if a client runs the server anyway. */
  withheld?: { why: string; inUse: boolean };
}

export interface ClientConfigs {
  /** By `keyOf` the name. Librarian's own entries are left out. */
  servers: Map<string, ConfiguredServer>;
  problems: FileProblem[];
}

/** What the user's clients list. It only reads files. */
export function readConfigs(machine: Machine): ClientConfigs {
  const { servers, problems } = discoverServers(machine);
  const nameOf = (entry: ServerEntry) => clip(oneLine(entry.name), 128);
  const others = servers.filter((entry) => entry.state !== "self" && nameOf(entry) && !isOwnName(entry.name));
  const configured = new Map<string, ConfiguredServer>();
  for (const [key, entries] of Map.groupBy(others, (entry) => nameKey(nameOf(entry)))) {
    configured.set(key, mergeEntries(entries.map(nameOf)[0] ?? key, entries));
  }
  return { servers: configured, problems };
}

function mergeEntries(name: string, entries: ServerEntry[]): ConfiguredServer {
  const clientsOf = (some: ServerEntry[]) => [...new Set(some.map((entry) => clientTitle(entry.client)))];
  const enabled = entries.filter((entry) => entry.state === "enabled");
  const refused = entries.filter((entry) => entry.state !== "enabled");
  const inUse = refused.find((entry) => entry.state === "unresolved" || entry.state === "unsupported");
  const reported = inUse ?? refused[0];
  if (enabled.length > 0 || !reported) return { name, clients: clientsOf(enabled), enabled };
  const why = `${reported.state} in ${clientTitle(reported.client)}. ${reported.reason}`;
  return { name, clients: clientsOf(entries), enabled, withheld: { why, inUse: Boolean(inUse) } };
}

/** Whether the include and exclude lists of any client that runs the server allow this tool. */
export function allowsTool({ enabled }: ConfiguredServer, tool: string): boolean {
  const matches = (pattern: string) => pattern === tool || new Bun.Glob(pattern).match(tool);
  return enabled.some(({ tools }) => (tools.include?.some(matches) ?? true) && !tools.exclude?.some(matches));
}
