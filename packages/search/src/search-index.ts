import type { Database } from "bun:sqlite";
import type { Meaning } from "./meaning.ts";
import type { Hit, Passage, Query, Results, SearchDocument } from "./types.ts";
import { queryWords, words } from "./words.ts";

/** Changes when the tables or the words in them do. An index made under another version must be rebuilt. */
export const INDEX_VERSION = 1;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS search_documents (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, title TEXT, description TEXT, tags TEXT, labels TEXT, weight REAL);
  CREATE TABLE IF NOT EXISTS search_passages (
    key INTEGER PRIMARY KEY, document INTEGER NOT NULL, heading TEXT, text TEXT, offset INTEGER);
  CREATE INDEX IF NOT EXISTS search_passages_by_document ON search_passages (document);
  CREATE VIRTUAL TABLE IF NOT EXISTS search_words USING fts5 (
    title, description, tags, heading, text, content = '', tokenize = "porter ascii tokenchars '+#'")`;

type Fields = [title: string, description: string, tags: string, heading: string, text: string];

const indexed = (text: string) => words(text).join(" ");

/** Passage search over documents, kept in the `search_` tables of a database that the caller owns. */
export class SearchIndex {
  constructor(
    private readonly db: Database,
    private readonly options: { meaning?: Meaning } = {},
  ) {
    db.run(SCHEMA);
  }

  /** Adds a document, or replaces the one with its id. */
  put(document: SearchDocument): void {
    this.remove(document.id);
    const about = [document.title, document.description ?? "", document.tags?.join(", ") ?? ""].map((text) =>
      text.toWellFormed(),
    );
    const key = this.db
      .query("INSERT INTO search_documents VALUES (NULL, ?, ?, ?, ?, ?, ?)")
      .run(document.id, ...about, JSON.stringify(document.labels ?? []), document.weight ?? 1).lastInsertRowid;
    const aboutWords = about.map(indexed);
    const passages = document.passages.length > 0 ? document.passages : [{ heading: "", text: "", offset: 0 }];
    for (const { heading, text, offset } of passages) {
      const { lastInsertRowid } = this.db
        .query("INSERT INTO search_passages VALUES (NULL, ?, ?, ?, ?)")
        .run(key, heading.toWellFormed(), text.toWellFormed(), offset);
      this.db
        .query("INSERT INTO search_words (rowid, title, description, tags, heading, text) VALUES (?, ?, ?, ?, ?, ?)")
        .run(lastInsertRowid, ...aboutWords, indexed(heading), indexed(text));
    }
  }

  /** Removes a document, if it is there. */
  remove(id: string): void {
    const rows = this.db
      .query(`SELECT d.key, p.key, title, description, tags, heading, text
        FROM search_documents d JOIN search_passages p ON p.document = d.key WHERE id = ?`)
      .values(id) as [number, number, ...Fields][];
    if (!rows[0]) return;
    for (const [, passage, ...fields] of rows) {
      this.db
        .query(`INSERT INTO search_words (search_words, rowid, title, description, tags, heading, text)
          VALUES ('delete', ?, ?, ?, ?, ?, ?)`)
        .run(passage, ...fields.map(indexed));
    }
    this.db.query("DELETE FROM search_passages WHERE document = ?").run(rows[0][0]);
    this.db.query("DELETE FROM search_documents WHERE key = ?").run(rows[0][0]);
  }

  /** The best passages for a query, best first; ties go by id. */
  async search(query: Query): Promise<Results> {
    const meaning = this.options.meaning ? "unavailable" : "off";
    const match = queryWords(query.text).map((word) => `"${word}"`);
    if (match.length === 0) return { hits: [], meaning };
    const { all = [], any = [], none = [], exclude = [] } = query.filter ?? {};
    const rows = this.db
      .query<Passage & { id: string; labels: string; score: number }, [string]>(
        `SELECT id, labels, heading, p.text, offset, -rank * weight AS score
        FROM (SELECT rowid, bm25(search_words, 2, 1, 1, 1, 1) AS rank FROM search_words(?)) w
        JOIN search_passages p ON p.key = w.rowid JOIN search_documents d ON d.key = p.document
        ORDER BY id, offset`,
      )
      .all(match.join(" OR "));
    const ranked: Hit[] = [];
    for (const { labels, ...hit } of rows) {
      const has = (label: string) => (JSON.parse(labels) as string[]).includes(label);
      if (!all.every(has) || none.some(has) || (any.length > 0 && !any.some(has)) || exclude.includes(hit.id)) continue;
      for (const { label, factor } of query.boost ?? []) if (has(label)) hit.score *= factor;
      ranked.push(hit);
    }
    const headings = new Map<string, Set<string>>();
    const hits: Hit[] = [];
    for (const hit of ranked.sort((a, b) => b.score - a.score)) {
      if (hits.length >= query.limit) break;
      const shown = headings.get(hit.id) ?? new Set();
      if (shown.size >= (query.perDocument ?? 1) || shown.has(hit.heading)) continue;
      headings.set(hit.id, shown.add(hit.heading));
      hits.push(hit);
    }
    return { hits, meaning };
  }
}
