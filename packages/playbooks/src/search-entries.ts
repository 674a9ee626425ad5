import { type SearchDocument, toPassages } from "@librarian/search";
import { notesOf, toolsOf } from "./help/entries.ts";
import { noteLine } from "./help/hit.ts";
import type { Server, Tool } from "./types.ts";

/** Something that tool search can find: a tool or, when `tool` is absent, a playbook or a note on the whole server. */
export interface SearchEntry {
  server: Server;
  document: SearchDocument;
  tool?: Tool;
  label?: string;
}

export function aliasesOf(server: Server, tool: Tool): string[] {
  return (
    server.playbook?.manifest.tool_aliases.flatMap((alias) => (alias.tool === tool.name ? alias.phrases : [])) ?? []
  );
}

/** A server's entries: one for each tool, one for each note that belongs to no listed tool, and one for its playbook. */
export function entriesOf(server: Server): SearchEntry[] {
  const passages = (...parts: [heading: string, text: string][]) =>
    toPassages(parts.map(([heading, text]) => ({ heading, text, offset: 0 })));
  const notes = notesOf(server);
  const tools = toolsOf(server);
  const entries = tools.map((tool): SearchEntry => {
    const own = notes.filter((note) => note.tool === tool.name);
    const parameters = tool.arguments.map(({ name, description, values = [] }) =>
      `${name}: ${description} ${values.join(" ")}`.trim(),
    );
    const document = {
      id: `${server.name}/${tool.name}`,
      title: tool.name,
      // The server's name is half of the tool's, so it counts twice, as a title does. A description is embedded too.
      description: server.name,
      tags: [server.name, ...aliasesOf(server, tool)],
      // A definition stays in one piece, however long: a task's words are spread over all of it.
      passages: [
        { heading: "", text: [tool.description, ...parameters, tool.remarks ?? ""].join("\n"), offset: 0 },
        ...passages(...own.map((note): [string, string] => ["", [note.claim, ...note.tags].join("\n")])),
      ],
    };
    return { server, tool, document };
  });
  for (const note of notes.filter(({ tool }) => !tools.some(({ name }) => name === tool))) {
    const document = {
      id: note.path,
      title: note.tool ?? "",
      tags: [server.name, ...note.tags],
      passages: passages(["", note.claim]),
    };
    entries.push({ server, document, label: `${server.name}${note.tool ? `/${note.tool}` : ""}. ${noteLine(note)}` });
  }
  if (server.playbook) {
    const { meta, gotchas, workflows, topics } = server.playbook.manifest;
    const parts = passages(
      ["", meta.summary ?? ""],
      ...gotchas.map((gotcha): [string, string] => ["gotchas", gotcha]),
      ...workflows.map(({ title, body }): [string, string] => [title, body]),
      ...topics.map(({ name, title, body }): [string, string] => [title || name, body]),
    );
    // A workflow names its tools, and should not outrank them.
    entries.push({ server, document: { id: server.playbook.path, title: server.name, weight: 0.6, passages: parts } });
  }
  return entries;
}
