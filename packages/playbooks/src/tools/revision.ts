import { localDay } from "@librarian/base/day";
import { clip, plural } from "@librarian/base/text";
import type { Edit } from "@librarian/bundle";
import { withFields } from "../concept-file.ts";
import { isAboutTool } from "../help/entries.ts";
import type { ServerStore } from "../server-store.ts";
import type { Note, Server, Stored, ToolList } from "../types.ts";
import { withAddedWords } from "./added-words.ts";
import { driftOf, GONE, sameList } from "./drift.ts";
import { readTools, toolsContent } from "./tools-file.ts";

/** A server's new tool list, and the stale flags that go with it. No edits means no change. */
export interface Revision {
  edits: Edit[];
  /** "12 tools; 1 new; read: path is gone; 1 note flagged as possibly stale" */
  report: string;
}

/** Plans the replacement of a server's tool list. Its summary, its category and a person's remarks carry over. */
export function planRevision(store: ServerStore, server: Server, incoming: ToolList): Revision {
  const old = server.list;
  const oldTools = new Map(old && withAddedWords(store.kb, old, incoming).map((tool) => [tool.name, tool]));
  const names = new Set(incoming.tools.map((tool) => tool.name));
  const orphaned = [...oldTools.values()].filter((tool) => tool.remarks && !names.has(tool.name));
  const remarks = [old?.remarks, ...orphaned.map((tool) => `On ${tool.name}, which is gone:\n${tool.remarks}`)];
  const content = toolsContent(server.name, {
    ...incoming,
    summary: incoming.summary ?? old?.summary,
    category: incoming.category ?? old?.category,
    remarks: remarks.filter(Boolean).join("\n\n"),
    tools: incoming.tools.map((tool) => ({ ...tool, remarks: oldTools.get(tool.name)?.remarks })),
  });
  // Compare the list as it reads back from the file, so that detail that the file drops never counts as a change.
  const list = readTools(content.fields, content.body);
  const count = plural(list.tools.length, "tool");
  const isBack = ({ stale }: Note) => list.tools.some(({ name }) => stale?.startsWith(`${name} changed: ${GONE}`));
  if (old && sameList(old, list))
    return { edits: server.notes.filter(isBack).map((note) => marked(note, null)), report: count };

  const drift = old ? [...driftOf(old, list)] : [];
  const date = localDay(store.kb.now());
  const flags = server.notes.flatMap((note): Edit[] => {
    const [tool, changes] = drift.find(([name]) => isAboutTool(note, name)) ?? [];
    if (!changes) return [];
    const why = `${clip(`${tool} changed: ${changes.join("; ")}`, 300)} (${date})`;
    return [marked(note, why)];
  });
  const returned = server.notes.filter((note) => isBack(note) && !flags.some(({ path }) => path === note.path));
  const added = old ? list.tools.filter((tool) => !oldTools.has(tool.name)).map((tool) => tool.name) : [];
  const report = [
    count,
    flags.length > 0 && `${plural(flags.length, "note")} flagged as possibly stale`,
    added.length > 0 && clip(`new: ${added.join(", ")}`, 200),
    drift.length > 0 && clip(drift.map(([tool, changes]) => `${tool}: ${changes.join(", ")}`).join("; "), 600),
  ];
  return {
    edits: [
      store.edit(content, store.pathFor(server, "tools.md"), old),
      ...flags,
      ...returned.map((note) => marked(note, null)),
    ],
    report: report.filter(Boolean).join("; "),
  };
}

/** The edit that sets why a note is possibly stale, or with null clears that. */
function marked({ path, bytes }: Stored<Note>, why: string | null): Edit {
  return { path, before: bytes, after: withFields(bytes, { possibly_stale: why }) };
}
