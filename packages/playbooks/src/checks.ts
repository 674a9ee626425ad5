import type { Check } from "@librarian/base/check";
import { clip, plural } from "@librarian/base/text";
import { KnowledgeBase } from "@librarian/bundle";
import type { Machine } from "@librarian/clients";
import glob from "fast-glob";
import { nameKey, SERVERS_FOLDER } from "./names.ts";
import { readConfigs } from "./probing/configured.ts";
import { ProbeFailures } from "./probing/failures.ts";
import { listServers } from "./probing/status.ts";
import { serversAt } from "./server-store.ts";
import type { Server } from "./types.ts";

/**
 * The playbook checks of `librarian doctor`. They start no server and open no index, so they see only the default
 * folder.
 */
export async function checkPlaybooks(root: string, machine: Machine): Promise<Check[]> {
  const files = await glob("*/**/*.md", { cwd: root + SERVERS_FOLDER, followSymbolicLinks: false });
  const paths = files.map((file) => `${SERVERS_FOLDER}/${file}`);
  const stored = serversAt(new KnowledgeBase({ root }), paths);
  const configs = readConfigs(machine);
  const servers = listServers(stored, configs, new ProbeFailures({ root }));
  const lists = servers.flatMap((server) => server.list ?? []);
  const tools = lists.flatMap((list) => list.tools);
  const checks: Check[] = [
    {
      name: "playbooks",
      status: "ok",
      detail: `${plural(lists.length, "MCP server")} indexed, with ${plural(tools.length, "tool")}`,
    },
  ];
  const warn = (name: string, detail: string, remedy: string) => checks.push({ name, status: "warn", detail, remedy });
  const names = (some: Server[]) => clip(some.map((server) => server.name).join(", "), 200);

  for (const { file, message } of configs.problems) {
    warn("client config", `${file}: ${message}`, "Correct that file; its servers are left out until then.");
  }
  const unprobed = servers.filter(({ name, problem }) => problem && configs.servers.get(nameKey(name))?.enabled.length);
  if (unprobed.length > 0) {
    const remedy = "Run `librarian refresh`, which gives the reason for any that fails.";
    warn("server probes", `No current tool list for ${names(unprobed)}`, remedy);
  }
  const stale = servers.filter(({ notes }) => notes.some((note) => note.stale && !note.deprecated));
  if (stale.length > 0) {
    const remedy = "Read them with `librarian print <server> --topic notes`; delete each, or its possibly_stale line.";
    warn("server notes", `Possibly stale notes on ${names(stale)}`, remedy);
  }
  return checks;
}
