import { keyOf } from "../names.ts";
import type { Listed, Server } from "../types.ts";
import type { Configs, Configured } from "./configured.ts";
import type { Failures } from "./failures.ts";

/** The bundle's servers and those that a client runs, each with how it stands, by name. */
export function withStanding(stored: Server[], configs: Configs, failures: Failures): Listed[] {
  const known = new Set(stored.map((server) => keyOf(server.name)));
  const isRun = ({ name, withheld }: Configured) => (withheld?.inUse ?? true) && !failures.of(name)?.self;
  const unprobed = [...configs.servers].filter(([key, configured]) => !known.has(key) && isRun(configured));
  return [...stored, ...unprobed.map(([, { name }]): Server => ({ name, notes: [] }))]
    .map((server) => standing(server, configs, failures))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** A server with the clients that list it, and why its tool list may be missing or old. */
export function standing(server: Server, configs: Configs, failures: Failures): Listed {
  const configured = configs.servers.get(keyOf(server.name));
  return { ...server, clients: configured?.clients ?? [], problem: problemOf(server, configured, failures) };
}

function problemOf({ name, list }: Server, configured: Configured | undefined, failures: Failures): string | undefined {
  if (!configured) return list?.source === "probed" ? "No client's config here lists it now." : undefined;
  const { withheld } = configured;
  // A seed is the remedy for a server that cannot be probed, so that is no longer news.
  if (list?.source === "seeded" && (withheld?.inUse ?? true)) return undefined;
  if (withheld) return `Not probed: ${withheld.why}`;
  const failure = failures.of(name);
  if (failure && !failure.self)
    return `Probe failed: ${failure.why} (${failure.on}${list ? "; the list is an earlier one" : ""})`;
  return list ? undefined : "Not probed yet: call librarian_refresh.";
}
