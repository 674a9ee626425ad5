import { isTable, type Table } from "../document.ts";
import type { Connection } from "../types.ts";

/**
 * Says why Claude Code's `deniedMcpServers` or `allowedMcpServers` keeps a server from running, if one does.
 * `managed` are the administrator's settings, and `own` the user's and the project's.
 */
export function policyAgainst(name: string, connection: Connection, managed: Table[], own: Table[]): string | false {
  const layers = [...managed, ...own];
  const names = (rule: Table): boolean => rule.serverName === name;
  const locates = (rule: Table): boolean =>
    connection.transport === "stdio"
      ? Bun.deepEquals(rule.serverCommand, [connection.command, ...connection.args])
      : typeof rule.serverUrl === "string" && matchesUrl(rule.serverUrl, connection.url);
  const denied = rulesIn(layers, "deniedMcpServers");
  if (denied.some(names) || denied.some(locates)) return "It is in deniedMcpServers.";

  const allowing = managed.some((layer) => layer.allowManagedMcpServersOnly === true) ? managed : layers;
  if (!allowing.some((layer) => Array.isArray(layer.allowedMcpServers))) return false;
  const allowed = rulesIn(allowing, "allowedMcpServers");
  // Anybody can choose a name, so a name counts only while no rule is about this kind of server's command or URL.
  const stricterKey = connection.transport === "stdio" ? "serverCommand" : "serverUrl";
  const isAllowed = allowed.some(allowed.some((rule) => stricterKey in rule) ? locates : names);
  return !isAllowed && "It is not in allowedMcpServers.";
}

function rulesIn(layers: Table[], key: string): Table[] {
  const rules = layers.flatMap((layer) => layer[key] ?? []);
  return rules.map((rule) => (typeof rule === "string" ? { serverName: rule } : rule)).filter(isTable);
}

/** `*` stands for anything, but never carries a host into the path. A pattern with no path matches every path. */
function matchesUrl(pattern: string, address: string): boolean {
  const url = new URL(address);
  const [, origin = "", path] = /^((?:[^/]*:\/\/)?[^/]*)(\/.*)?$/s.exec(pattern) ?? [];
  const host = `${url.protocol}//${url.hostname.replace(/\.$/, "")}`;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const origins = [`${host}:${port}`, ...(url.port ? [] : [host])];
  const hasOrigin = origins.some((candidate) => matchesWildcards(origin.toLowerCase(), candidate));
  return hasOrigin && (path === undefined || matchesWildcards(path, url.pathname + url.search));
}

function matchesWildcards(pattern: string, text: string): boolean {
  return new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(text);
}
