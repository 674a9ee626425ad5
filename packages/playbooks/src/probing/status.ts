import { nameKey } from "../names.ts";
import type { ListedServer, Server } from "../types.ts";
import type { ClientConfigs, ConfiguredServer } from "./configured.ts";
import type { ProbeFailures } from "./failures.ts";

/** The bundle's servers and those that a client runs, each with its status, sorted by name. */
export function listServers(stored: Server[], configs: ClientConfigs, failures: ProbeFailures): ListedServer[] {
  const known = new Set(stored.map((server) => nameKey(server.name)));
  const isRun = ({ name, withheld }: ConfiguredServer) => (withheld?.inUse ?? true) && !failures.of(name)?.self;
  const unprobed = [...configs.servers].filter(([key, configured]) => !known.has(key) && isRun(configured));
  return [...stored, ...unprobed.map(([, { name }]): Server => ({ name, notes: [] }))]
    .map((server) => withStatus(server, configs, failures))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** A server with the clients that list it, and why its tool list may be missing or old. */
export function withStatus(server: Server, configs: ClientConfigs, failures: ProbeFailures): ListedServer {
  const configured = configs.servers.get(nameKey(server.name));
  return { ...server, clients: configured?.clients ?? [], problem: problemOf(server, configured, failures) };
}

function problemOf(
  { name, list }: Server,
  configured: ConfiguredServer | undefined,
  failures: ProbeFailures,
): string | undefined {
  if (!configured) return list?.source === "probed" ? "No client's config here lists it now." : undefined;
  const { withheld } = configured;
  // A server that cannot be probed has no problem once it is seeded.
  if (list?.source === "seeded" && (withheld?.inUse ?? true)) return undefined;
  if (withheld) return `Not probed: ${withheld.why}`;
  const failure = failures.of(name);
  if (failure && !failure.self)
    return `Probe failed: ${failure.why} (${failure.on}${list ? "; the list is an earlier one" : ""})`;
  return list ? undefined : "Not probed yet: call librarian_refresh.";
}
