import { localDay } from "@librarian/base/day";
import { oneLine } from "@librarian/base/text";
import { isRepoPath } from "@librarian/bundle/read-only";
import { toolsNamedIn } from "../manifest/manifest.ts";
import { mentions } from "../names.ts";
import { topLevel } from "../tools/arguments.ts";
import type { Note, Server, Stored, Tool } from "../types.ts";
import { clipBytes, firstSentence } from "./budget.ts";

/** The category of a server that has none. */
export const UNCATEGORIZED = "uncategorized";

export function categoryOf(server: Server): string {
  return (
    oneLine(server.playbook?.manifest.meta.category ?? "") || oneLine(server.list?.category ?? "") || UNCATEGORIZED
  );
}

/** What a person or an agent said that the server is for, or else what it says of itself. */
export function summaryOf({ playbook, list }: Server): string {
  return oneLine(playbook?.manifest.meta.summary || list?.summary || firstSentence(list?.instructions ?? "", 200));
}

/** A server's tools. Without a tool list, they are those that its manifest names. */
export function toolsOf({ list, playbook }: Server): Tool[] {
  if (list?.source === "probed") return list.tools;
  const named = playbook ? toolsNamedIn(playbook.manifest) : [];
  const tools = list?.tools ?? named.map((name) => ({ name, description: "", arguments: [] }));
  return tools.map((tool) => ({ ...tool, unrecorded: tool.arguments.length === 0 }));
}

/** `name(a, b)`: a tool and what it requires. */
export function signatureOf(tool: Tool): string {
  if (tool.unrecorded) return tool.name;
  const required = topLevel(tool.arguments).filter((argument) => argument.required);
  return `${tool.name}(${required.map((argument) => argument.name).join(", ")})`;
}

/** The notes to show: observed before inferred, current before possibly stale, then newest first. */
export function notesOf(server: Server): Stored<Note>[] {
  const rank = (note: Note) => Number(note.basis === "inferred") * 2 + Number(Boolean(note.stale));
  return server.notes.filter((note) => !note.deprecated).sort((a, b) => rank(a) - rank(b));
}

/** Whether a note was filed on a tool, or was filed on none and names it. */
export function isAboutTool(note: Note, tool: string): boolean {
  return note.tool === undefined ? mentions(note.claim, tool) : note.tool === tool;
}

/** A note as a list item, its claim within `bytes`. */
export function noteItem(note: Note & { path: string }, bytes = Number.POSITIVE_INFINITY): string {
  const facts = [isRepoPath(note.path) && "team", note.kind, note.filedAt && localDay(note.filedAt)]
    .filter(Boolean)
    .join(", ");
  const warning = note.stale ? ` ⚠ possibly stale: ${clipBytes(note.stale, Math.min(bytes, 200))}` : "";
  return listItem(`${note.tool ? `${note.tool}: ` : ""}${clipBytes(note.claim, bytes)} (${facts})${warning}`);
}

/** A list item. Further lines are indented, so that nothing in them reads as a heading or a hit. */
export function listItem(text: string): string {
  return `- ${text.trim().replace(/\n(?!\n)/g, "\n  ")}`;
}

/** A server's tools under the manifest's categories, and the rest by the first word of their names. */
export function groupsOf(server: Server): Map<string, Tool[]> {
  const tools = new Map(toolsOf(server).map((tool) => [tool.name, tool]));
  const groups = new Map<string, Tool[]>();
  const add = (name: string, more: Tool[]) => {
    if (more.length > 0) groups.set(name, [...(groups.get(name) ?? []), ...more]);
  };
  for (const category of server.playbook?.manifest.tool_categories ?? []) {
    add(
      oneLine(category.name),
      category.tools.flatMap((name) => tools.get(name) ?? []),
    );
  }
  const filed = new Set([...groups.values()].flat());
  const rest = [...tools.values()].filter((tool) => !filed.has(tool));
  const wordsOf = (tool: Tool) => tool.name.split(/[_\-./ ]+|(?<=[a-z])(?=[A-Z])/).filter(Boolean);
  // Skip a first word that all share, as in browser_click and browser_tab_new.
  const skip = new Set(rest.map((tool) => wordsOf(tool)[0])).size === 1 ? 1 : 0;
  const byPrefix = [...Map.groupBy(rest, (tool) => wordsOf(tool)[skip]?.toLowerCase() ?? "other")];
  for (const [prefix, members] of byPrefix) if (members.length > 1) add(prefix, members);
  add(
    "other",
    byPrefix.flatMap(([, members]) => (members.length > 1 ? [] : members)),
  );
  return groups;
}
