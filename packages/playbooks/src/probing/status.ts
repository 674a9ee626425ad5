import { clientName, nameKey } from "../names.ts";
import type { ListedServer, Server } from "../types.ts";
import { type ClientConfigs, type ConfiguredServer, uniqueName } from "./configured.ts";
import type { ProbeFailures } from "./failures.ts";
import { withoutNamesakes } from "./namesakes.ts";

/** The bundle's servers and those that a client runs, each with its status, sorted by name. */
export function listServers(all: Server[], configs: ClientConfigs, failures: ProbeFailures): ListedServer[] {
  const stored = withoutNamesakes(all, configs);
  const known = new Set(stored.map((server) => nameKey(clientName(server))));
  const isRun = (server: ConfiguredServer) =>
    (server.withheld?.inUse ?? true) && !failures.of(uniqueName(server))?.self;
  const unprobed = [...configs.servers].filter(([key, configured]) => !known.has(key) && isRun(configured));
  return [...stored, ...unprobed.map(([, { name }]): Server => ({ name, notes: [] }))]
    .map((server) => withStatus(server, configs, failures))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** A server with the clients that list it, and why its tool list may be missing or old. */
export function withStatus(server: Server, configs: ClientConfigs, failures: ProbeFailures): ListedServer {
  const name = clientName(server);
  const listed = configs.servers.get(nameKey(name));
  const configured = listed && (name === server.name || uniqueName(listed) === server.name) ? listed : undefined;
  const problem = configured ? problemOf(server, configured, failures) : whyUnlisted(server, configs);
  return { ...server, clients: configured?.clients ?? [], problem };
}

function whyUnlisted(server: Server, configs: ClientConfigs): string | undefined {
  const { source, probedIn } = server.list ?? {};
  if (source !== "probed") return undefined;
  const ofProject = probedIn && `It was probed in the project ${probedIn}. Refresh it from there.`;
  return configs.whereElse(clientName(server)) ?? ofProject ?? "No client's config here lists it now.";
}

function problemOf({ list }: Server, configured: ConfiguredServer, failures: ProbeFailures): string | undefined {
  const { withheld } = configured;
  // A server that cannot be probed has no problem once it is seeded.
  if (list?.source === "seeded" && (withheld?.inUse ?? true)) return undefined;
  if (withheld) return `Not probed: ${withheld.why}`;
  const failure = failures.of(uniqueName(configured));
  if (failure && !failure.self)
    return `Probe failed: ${failure.why} (${failure.on}${list ? "; the list is an earlier one" : ""})`;
  return list ? undefined : "Not probed yet: call librarian_refresh.";
}
