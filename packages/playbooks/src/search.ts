import { Database } from "bun:sqlite";
import { UserError } from "@librarian/base/errors";
import { MAX_RESULT_CHARS } from "@librarian/base/paging";
import { oneLine } from "@librarian/base/text";
import { type Hit, type Meaning, meaningNote, type SearchDocument, SearchIndex, toPassages } from "@librarian/search";
import { notesOf, toolsOf } from "./help/entries.ts";
import { cut, paragraphs, RESULT_BYTES, sizeOf } from "./help/fit.ts";
import { noteLine, toolHit } from "./help/hit.ts";
import { keyOf } from "./names.ts";
import type { Server, Tool } from "./types.ts";

const MAX_HITS = 50;
/** A task often takes several tools of one server, so a hit gains this share of its server's best score. */
const SERVER_SHARE = 0.2;

/** A tool, or with no `tool` a playbook or a note on the whole server. */
interface Entry {
  server: Server;
  document: SearchDocument;
  tool?: Tool;
  label?: string;
}

/** Search over every server's tools, aliases, notes and playbook. */
export class ToolSearch {
  readonly #db = new Database(":memory:");
  readonly #index: SearchIndex;
  readonly #entries = new Map<string, Entry>();
  #indexed = new Set<Server>();

  constructor(meaning?: Meaning) {
    this.#index = new SearchIndex(this.#db, { meaning });
  }

  /** Numbered hits. A server is indexed again only when it is another object than last time. */
  async search(servers: Server[], query: string, limit = 10): Promise<string> {
    if (!query.trim()) throw new UserError("The query is empty. Say what you want to do, or give a tool's name.");
    this.#db.transaction(() => this.#sync(servers))();
    if (this.#entries.size === 0) return "No tools are indexed yet. librarian_refresh probes the configured servers.";
    const most = Math.min(Math.max(limit, 1), MAX_HITS);
    const { hits, meaning } = await this.#index.search({ text: query, limit: MAX_HITS });
    const ids = [...new Set([...this.#named(query), ...this.#ranked(hits)])].slice(0, most);
    if (ids.length === 0) {
      return paragraphs(
        "No tool matches. Try other words, or see every server with librarian_list.",
        meaningNote(meaning),
      );
    }
    let room = Math.min(RESULT_BYTES * Math.max(1, ids.length / 10), MAX_RESULT_CHARS - 2_000) - 300;
    const said = new Set<string>();
    const blocks = ids.flatMap((id, at) => {
      const entry = this.#entries.get(id);
      if (!entry) return [];
      const hit = hits.find((found) => found.id === id);
      const bytes = Math.min(room / (ids.length - at), 2_000) - sizeOf(id) - 40;
      const lines = entry.tool
        ? toolHit(entry.server, entry.tool, bytes, said)
        : [
            entry.label ??
              cut(`${entry.server.name}, ${hit?.heading || "playbook"}: ${oneLine(hit?.text ?? "")}`, bytes),
          ];
      const block = [`${at + 1}. ${id}`, ...lines].join("\n   ");
      room -= sizeOf(block) + 1;
      return block;
    });
    return paragraphs(blocks.join("\n"), meaningNote(meaning));
  }

  #ranked(hits: Hit[]): string[] {
    return [...Map.groupBy(hits, ({ id }) => this.#entries.get(id)?.server).values()]
      .flatMap((own) => own.map(({ id, score }) => ({ id, score: score + SERVER_SHARE * (own[0]?.score ?? 0) })))
      .sort((a, b) => b.score - a.score)
      .map(({ id }) => id);
  }

  /** The tools that the query is the name of, alone or as a client prefixes it; then those that it is an alias of. */
  #named(query: string): string[] {
    const plain = (name: string) =>
      keyOf(name)
        .replace(/[\s_./`"'()-]+/g, " ")
        .trim();
    const wanted = plain(query);
    const rankOf = ({ server, tool, document }: Entry): number => {
      if (!tool) return 0;
      if (tool.name === query.trim() || document.id === query.trim()) return 3;
      const [name, prefixed] = [plain(tool.name), plain(document.id)];
      if (wanted === name || wanted === prefixed || wanted === `mcp ${prefixed}`) return 2;
      return Number(aliasesOf(server, tool).some((alias) => plain(alias) === wanted));
    };
    const ranked = [...this.#entries].map(([id, entry]) => ({ id, rank: wanted ? rankOf(entry) : 0 }));
    return ranked
      .filter(({ rank }) => rank > 0)
      .sort((a, b) => b.rank - a.rank || a.id.localeCompare(b.id))
      .map(({ id }) => id);
  }

  #sync(servers: Server[]): void {
    const current = new Set(servers);
    for (const [id, { server }] of this.#entries) {
      if (current.has(server)) continue;
      this.#index.remove(id);
      this.#entries.delete(id);
    }
    for (const entry of [...current.difference(this.#indexed)].flatMap(entriesOf)) {
      this.#index.put(entry.document);
      this.#entries.set(entry.document.id, entry);
    }
    this.#indexed = current;
  }
}

function aliasesOf(server: Server, tool: Tool): string[] {
  return (
    server.playbook?.manifest.tool_aliases.flatMap((alias) => (alias.tool === tool.name ? alias.phrases : [])) ?? []
  );
}

function entriesOf(server: Server): Entry[] {
  const passages = (...parts: [heading: string, text: string][]) =>
    toPassages(parts.map(([heading, text]) => ({ heading, text, offset: 0 })));
  const notes = notesOf(server);
  const tools = toolsOf(server);
  const entries = tools.map((tool): Entry => {
    const own = notes.filter((note) => note.tool === tool.name);
    const parameters = tool.arguments.map(({ name, description, values = [] }) =>
      `${name}: ${description} ${values.join(" ")}`.trim(),
    );
    const document = {
      id: `${server.name}/${tool.name}`,
      title: tool.name,
      // The server's name is half of the tool's, so it counts twice, as a title does.
      tags: [server.name, server.name, ...aliasesOf(server, tool)],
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
