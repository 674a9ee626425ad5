import { Database } from "bun:sqlite";
import { UserError } from "@librarian/base/errors";
import { MAX_RESULT_CHARS } from "@librarian/base/paging";
import { oneLine } from "@librarian/base/text";
import { type Hit, type MeaningSource, meaningNote, SearchIndex } from "@librarian/search";
import { byteLength, clipBytes, paragraphs, RESULT_BYTES } from "./help/budget.ts";
import { toolHit } from "./help/hit.ts";
import { nameKey } from "./names.ts";
import { aliasesOf, entriesOf, type SearchEntry } from "./search-entries.ts";
import type { Server } from "./types.ts";

const MAX_HITS = 50;
/** A task often takes several tools of one server, so a hit gains this share of its server's best score. */
const SERVER_SHARE = 0.5;

/** Search over every server's tools, aliases, notes and playbook. */
export class ToolSearch {
  readonly #db = new Database(":memory:");
  readonly #index: SearchIndex;
  readonly #entries = new Map<string, SearchEntry>();
  #indexed = new Set<Server>();

  constructor(meaning?: MeaningSource) {
    this.#index = new SearchIndex(this.#db, { meaning });
  }

  /** Numbered hits. A server is indexed again only when its object differs from that of the last call. */
  async search(servers: Server[], query: string, limit = 10): Promise<string> {
    if (!query.trim()) throw new UserError("The query is empty. Say what you want to do, or give a tool's name.");
    this.#db.transaction(() => this.#sync(servers))();
    if (this.#entries.size === 0) return "No tools are indexed yet. librarian_refresh probes the configured servers.";
    const maxHits = Math.min(Math.max(limit, 1), MAX_HITS);
    const { hits, meaning } = await this.#index.search({ text: query, limit: MAX_HITS });
    const ids = [...new Set([...this.#named(query), ...this.#ranked(hits)])].slice(0, maxHits);
    if (ids.length === 0) {
      return paragraphs(
        "No tool matches. Try other words, or see every server with librarian_list.",
        meaningNote(meaning),
      );
    }
    let bytesLeft = Math.min(RESULT_BYTES * Math.max(1, ids.length / 10), MAX_RESULT_CHARS - 2_000) - 300;
    const said = new Set<string>();
    const blocks = ids.flatMap((id, at) => {
      const entry = this.#entries.get(id);
      if (!entry) return [];
      const hit = hits.find((found) => found.id === id);
      const bytes = Math.min(bytesLeft / (ids.length - at), 2_000) - byteLength(id) - 40;
      const lines = entry.tool
        ? toolHit(entry.server, entry.tool, bytes, said)
        : [
            entry.label ??
              clipBytes(`${entry.server.name}, ${hit?.heading || "playbook"}: ${oneLine(hit?.text ?? "")}`, bytes),
          ];
      const block = [`${at + 1}. ${id}`, ...lines].join("\n   ");
      bytesLeft -= byteLength(block) + 1;
      return block;
    });
    return paragraphs(blocks.join("\n"), meaningNote(meaning));
  }

  #ranked(hits: Hit[]): string[] {
    const byServer = Map.groupBy(hits, ({ id }) => this.#entries.get(id)?.server);
    const boosted = [...byServer.values()].flatMap((serverHits) => {
      const bonus = SERVER_SHARE * (serverHits[0]?.score ?? 0);
      return serverHits.map(({ id, score }) => ({ id, score: score + bonus }));
    });
    return boosted.sort((a, b) => b.score - a.score).map(({ id }) => id);
  }

  /** The tools whose name is the query, with or without a client's prefix, then those that have it as an alias. */
  #named(query: string): string[] {
    const normalize = (name: string) =>
      nameKey(name)
        .replace(/[\s_./`"'()-]+/g, " ")
        .trim();
    const wanted = normalize(query);
    const rankOf = ({ server, tool, document }: SearchEntry): number => {
      if (!tool) return 0;
      if (tool.name === query.trim() || document.id === query.trim()) return 3;
      const name = normalize(tool.name);
      const prefixed = normalize(document.id);
      if (wanted === name || wanted === prefixed || wanted === `mcp ${prefixed}`) return 2;
      return Number(aliasesOf(server, tool).some((alias) => normalize(alias) === wanted));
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
