import { clip, oneLine } from "@librarian/base/text";
import { clientTitle, discoverServers, type FileProblem, type Machine, type ServerEntry } from "@librarian/clients";
import { isOwnName, keyOf } from "../names.ts";

export type Enabled = Extract<ServerEntry, { state: "enabled" }>;

/** One name in the clients' configs, over all the clients that list it. */
export interface Configured {
  name: string;
  clients: string[];
  /** The entries that may be started, in order of precedence. */
  enabled: Enabled[];
  /** Why none may be. `inUse` when its client runs it all the same. */
  withheld?: { why: string; inUse: boolean };
}

export interface Configs {
  /** By `keyOf` the name. Librarian's own entries are left out. */
  servers: Map<string, Configured>;
  problems: FileProblem[];
}

/** What the user's clients list. It only reads files. */
export function readConfigs(machine: Machine): Configs {
  const { servers, problems } = discoverServers(machine);
  const nameOf = (entry: ServerEntry) => clip(oneLine(entry.name), 128);
  const others = servers.filter((entry) => entry.state !== "self" && nameOf(entry) && !isOwnName(entry.name));
  const configured = [...Map.groupBy(others, (entry) => keyOf(nameOf(entry)))].map(
    ([key, entries]): [string, Configured] => {
      const enabled = entries.filter((entry) => entry.state === "enabled");
      const refused = entries.filter((entry) => entry.state !== "enabled");
      const inUse = refused.find((entry) => entry.state === "unresolved" || entry.state === "unsupported");
      const first = enabled.length > 0 ? undefined : (inUse ?? refused[0]);
      return [
        key,
        {
          name: entries.map(nameOf)[0] ?? key,
          clients: [...new Set((first ? entries : enabled).map((entry) => clientTitle(entry.client)))],
          enabled,
          withheld: first && {
            why: `${first.state} in ${clientTitle(first.client)}. ${first.reason}`,
            inUse: Boolean(inUse),
          },
        },
      ];
    },
  );
  return { servers: new Map(configured), problems };
}

/** Whether any client that runs the server lets this tool through. */
export function letsThrough({ enabled }: Configured, tool: string): boolean {
  const matches = (pattern: string) => pattern === tool || new Bun.Glob(pattern).match(tool);
  return enabled.some(({ tools }) => (tools.include?.some(matches) ?? true) && !tools.exclude?.some(matches));
}
