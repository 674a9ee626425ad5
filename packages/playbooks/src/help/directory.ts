import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { nameKey } from "../names.ts";
import type { ListedServer } from "../types.ts";
import { byteLength, clipBytes, paragraphs, RESULT_BYTES } from "./budget.ts";
import { categoryOf, notesOf, summaryOf, toolsOf, UNCATEGORIZED } from "./entries.ts";

/** Lists the servers by category, one a line. Descriptions are shortened until the list fits one result. */
export function serverDirectory(servers: ListedServer[], category?: string): string {
  if (servers.length === 0) return "No MCP servers are known yet. librarian_onboarding gives the steps to index them.";
  const last = (key: string) => Number(key === UNCATEGORIZED);
  const all = [...Map.groupBy(servers, (server) => nameKey(categoryOf(server)))].sort(
    ([a], [b]) => last(a) - last(b) || a.localeCompare(b),
  );
  const groups = category ? all.filter(([key]) => key === nameKey(category)) : all;
  if (groups.length === 0) {
    const known = clipBytes(all.map(([key]) => key).join(", "), 1000);
    throw new UserError(
      `No server is in the category "${clipBytes(category ?? "", 200)}". The categories are: ${known}.`,
      "not-found",
    );
  }
  const render = (bytes: number) =>
    paragraphs(
      ...groups.map(([key, members]) => [`## ${key}`, ...members.map((server) => line(server, bytes))].join("\n")),
      "librarian_help(server) gives a playbook; librarian_search(query) finds a tool.",
    );
  return render([200, 140, 100, 70, 40].find((bytes) => byteLength(render(bytes)) < RESULT_BYTES - 100) ?? 0);
}

function line(server: ListedServer, bytes: number): string {
  const tools = toolsOf(server);
  const notes = notesOf(server);
  const stale = notes.filter((note) => note.stale).length;
  const facts = [
    server.list && plural(tools.length, "tool"),
    server.list?.source === "seeded" && "seeded",
    server.playbook && "playbook",
    notes.length > 0 && plural(notes.length, "note"),
    stale > 0 && `${stale} possibly stale`,
  ].filter(Boolean);
  const about = bytes > 0 ? clipBytes(summaryOf(server) || tools.map((tool) => tool.name).join(", "), bytes) : "";
  const warning = server.problem ? ` ⚠ ${clipBytes(server.problem, Math.max(bytes, 40))}` : "";
  return `- ${server.name}${facts.length > 0 ? ` (${facts.join(", ")})` : ""}${about && `: ${about}`}${warning}`;
}
