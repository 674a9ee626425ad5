import { plural } from "@librarian/okf/page";
import type { Check } from "@librarian/okf/problem";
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

/** What `librarian doctor` says of the shelf. It starts no server. */
export function checksOf(servers: Listed[], configs: Configs): Check[] {
  const names = (some: Server[]) =>
    some
      .slice(0, 8)
      .map((server) => server.name)
      .join(", ") + (some.length > 8 ? ", …" : "");
  const indexed = servers.filter((server) => server.list);
  const tools = indexed.reduce((sum, server) => sum + (server.list?.tools.length ?? 0), 0);
  const probeable = servers.filter(
    (server) => server.problem && configs.servers.get(keyOf(server.name))?.enabled.length,
  );
  const stale = servers.filter((server) => server.notes.some((note) => note.stale && !note.deprecated));
  const warn = (name: string, detail: string, remedy: string): Check => ({ name, status: "warn", detail, remedy });
  return [
    {
      name: "playbooks",
      status: "ok",
      detail: `${plural(indexed.length, "MCP server")} indexed, with ${plural(tools, "tool")}`,
    },
    ...configs.problems.map(({ file, message }) =>
      warn("client config", `${file}: ${message}`, "Correct that file; its servers are left out until then."),
    ),
    ...(probeable.length > 0
      ? [
          warn(
            "server probes",
            `No current tool list for ${names(probeable)}`,
            "Run `librarian refresh`, which gives the reason for any that fails.",
          ),
        ]
      : []),
    ...(stale.length > 0
      ? [
          warn(
            "server notes",
            `Possibly stale notes on ${names(stale)}`,
            "Read them with `librarian print <server> --topic notes`; delete each, or its possibly_stale line.",
          ),
        ]
      : []),
  ];
}
