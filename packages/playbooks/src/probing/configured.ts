import { clip, oneLine } from "@librarian/base/text";
import {
  claudeCodeProjectServers,
  clientTitle,
  discoverServers,
  type FileProblem,
  type Machine,
  projectRoot,
  type ServerEntry,
} from "@librarian/clients";
import { isOwnName, nameInProject, nameKey } from "../names.ts";

export type Enabled = Extract<ServerEntry, { state: "enabled" }>;

/** One name in the clients' configs, over all the clients that list it. */
export interface ConfiguredServer {
  name: string;
  clients: string[];
  /** The entries that may be started, in order of precedence. */
  enabled: Enabled[];
  /** Set when no entry may be started, with the reason. `inUse` is true if a client runs the server anyway. */
  withheld?: { why: string; inUse: boolean };
  /** Set when the entry is a project's own: that project, with `~` for the home folder. */
  project?: string;
  /** Whether a user-level config lists this name too. */
  isAlsoGlobal?: boolean;
}

export interface ClientConfigs {
  /** By `keyOf` the name. Librarian's own entries are left out. */
  servers: Map<string, ConfiguredServer>;
  problems: FileProblem[];
  /** What is known of a name that `servers` lacks: the projects that list it, or the files that cannot be read. */
  whereElse(name: string): string | undefined;
}

/** What the user's clients list. It only reads files. */
export function readConfigs(machine: Machine): ClientConfigs {
  const { servers, problems } = discoverServers(machine);
  const nameOf = (entry: ServerEntry) => clip(oneLine(entry.name), 128);
  const others = servers.filter((entry) => entry.state !== "self" && nameOf(entry) && !isOwnName(entry.name));
  const configured = new Map<string, ConfiguredServer>();
  for (const [key, entries] of Map.groupBy(others, (entry) => nameKey(nameOf(entry)))) {
    const server = mergeEntries(entries.map(nameOf)[0] ?? key, entries);
    const project = isInProject(server.enabled[0]) ? projectRoot(machine) : undefined;
    configured.set(key, {
      ...server,
      project: project?.startsWith(`${machine.home}/`) ? `~${project.slice(machine.home.length)}` : project,
      isAlsoGlobal: !entries.every(isInProject),
    });
  }
  let elsewhere: ReturnType<typeof claudeCodeProjectServers> | undefined;
  const whereElse = (name: string): string | undefined => {
    elsewhere ??= claudeCodeProjectServers(machine);
    const projects = elsewhere.filter((entry) => nameKey(entry.name) === nameKey(name)).map(({ project }) => project);
    if (projects.length > 0)
      return `Claude Code lists it only for ${clip(projects.join(", "), 300)}. Refresh it from there.`;
    const unread = problems.map(({ file, message }) => `${file}: ${message}`).join(" ");
    return unread ? `A config that may list it cannot be read. ${clip(unread, 400)}` : undefined;
  };
  return { servers: configured, problems, whereElse };
}

function isInProject(entry: ServerEntry | undefined): boolean {
  return entry?.scope === "project" || entry?.scope === "local";
}

/** A name that tells this server from another project's of the same name. */
export function uniqueName({ name, project }: ConfiguredServer): string {
  return project ? nameInProject(name, project) : name;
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
