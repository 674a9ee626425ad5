import { existsSync } from "node:fs";
import type { Check } from "@librarian/base/check";
import { clip, plural } from "@librarian/base/text";
import { KnowledgeBase } from "@librarian/bundle";
import type { Machine } from "@librarian/clients";
import { keyOf, SERVERS_FOLDER } from "./names.ts";
import { readConfigs } from "./probing/configured.ts";
import { Failures } from "./probing/failures.ts";
import { withStanding } from "./probing/standing.ts";
import { serversAt } from "./shelf.ts";
import type { Server } from "./types.ts";

/** What `librarian doctor` says of the shelf. It starts no server and opens no index, so it sees the usual folder only. */
export function checkPlaybooks(root: string, machine: Machine): Check[] {
  const folder = root + SERVERS_FOLDER;
  const files = existsSync(folder) ? [...new Bun.Glob("*/**/*.md").scanSync(folder)] : [];
  const stored = serversAt(
    new KnowledgeBase({ root }),
    files.map((file) => `${SERVERS_FOLDER}/${file}`),
  );
  const configs = readConfigs(machine);
  const servers = withStanding(stored, configs, new Failures(root));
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
  const unprobed = servers.filter(({ name, problem }) => problem && configs.servers.get(keyOf(name))?.enabled.length);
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
