import type { Database, SQLQueryBindings, Statement } from "bun:sqlite";
import { type PostingGroup, REMEMBERED_REMOVALS, type StoreState, type TermStore } from "./term-store.ts";
import type { Passage } from "./types.ts";
import type { CountedDocument } from "./words/count-words.ts";
import { documentText, type TermCounter } from "./words/term-counter.ts";
import { PAIR_MARK } from "./words/terms.ts";

/** Changes when the tables or the terms in them do. An index made under another version must be rebuilt. */
export const INDEX_VERSION = 6;

// No key is ever used twice.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS search_documents (
    key INTEGER PRIMARY KEY, id TEXT UNIQUE, weight REAL, lengths TEXT, labels TEXT,
    title TEXT, description TEXT, tags TEXT);
  CREATE TABLE IF NOT EXISTS search_passages (
    key INTEGER PRIMARY KEY, hash INTEGER, offset INTEGER, heading TEXT, text TEXT);
  CREATE TABLE IF NOT EXISTS search_labels (label TEXT, document INTEGER, PRIMARY KEY (label, document)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS search_removals (number INTEGER PRIMARY KEY, document INTEGER);
  CREATE TABLE IF NOT EXISTS search_state AS SELECT hex(randomblob(8)) AS identity, 1 AS next;
  CREATE VIRTUAL TABLE IF NOT EXISTS search_terms USING fts5 (
    tokens, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'");
  CREATE VIRTUAL TABLE IF NOT EXISTS search_postings USING fts5vocab (search_terms, instance)`;

type DocumentRow = { key: number; lengths: string; labels: string; title: string; description: string; tags: string };

/** All that a passage's vectors are made from, and its hash. Only a document's first passage has the description. */
export type StoredPassage = { hash: number; title: string; description: string; heading: string; text: string };

/** The `search_` tables: all of the engine's SQL. */
export class Tables implements TermStore {
  private readonly statements = new Map<string, Statement>();

  constructor(
    private readonly db: Database,
    private readonly counter: TermCounter,
  ) {
    db.run(SCHEMA);
  }

  /** Adds or replaces documents, whose ids must differ. It writes one table at a time, for speed. */
  put(documents: CountedDocument[]): void {
    for (const { id } of documents) this.remove(id);
    const { next: first } = this.sql<Pick<StoreState, "next">>("SELECT next FROM search_state").get() ?? { next: 1 };
    let next = first;
    for (const { id, weight, labels, title, description, tags, passages } of documents) {
      const lengths = passages.map(({ length }) => length);
      const row = [next, id, weight, JSON.stringify(lengths), JSON.stringify(labels)];
      this.sql("INSERT INTO search_documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)").run(...row, title, description, tags);
      for (const label of labels) this.sql("INSERT INTO search_labels VALUES (?, ?)").run(label, next);
      next += passages.length;
    }
    const passages = documents.flatMap((document) => document.passages);
    passages.forEach(({ hash, offset, heading, text }, at) => {
      this.sql("INSERT INTO search_passages VALUES (?, ?, ?, ?, ?)").run(first + at, hash, offset, heading, text);
    });
    passages.forEach(({ tokens }, at) => {
      this.sql("INSERT INTO search_terms (rowid, tokens) VALUES (?, ?)").run(first + at, tokens);
    });
    this.sql("UPDATE search_state SET next = ? WHERE rowid = 1").run(next);
  }

  remove(id: string): void {
    const row = this.sql<DocumentRow>("SELECT * FROM search_documents WHERE id = ?").get(id);
    if (!row) return;
    const about = documentText(row.title, row.description, row.tags);
    const end = row.key + (JSON.parse(row.lengths) as number[]).length;
    for (let key = row.key; key < end; key++) {
      const { heading, text } = this.passage(key);
      // To delete a row from a contentless FTS5 table, its original tokens must be given.
      const { tokens } = this.counter.tokens(about, heading, text);
      this.sql("INSERT INTO search_terms (search_terms, rowid, tokens) VALUES ('delete', ?, ?)").run(key, tokens);
      this.sql("DELETE FROM search_passages WHERE key = ?").run(key);
    }
    for (const label of JSON.parse(row.labels) as string[]) {
      this.sql("DELETE FROM search_labels WHERE label = ? AND document = ?").run(label, row.key);
    }
    this.sql("DELETE FROM search_documents WHERE key = ?").run(row.key);
    const { lastInsertRowid } = this.sql("INSERT INTO search_removals VALUES (NULL, ?)").run(row.key);
    const removal = Number(lastInsertRowid);
    this.sql("DELETE FROM search_removals WHERE number = ?").run(removal - REMEMBERED_REMOVALS);
  }

  /** Merges the word index into one piece, so that a term is looked up in one place. */
  compact(): void {
    this.db.run("INSERT INTO search_terms (search_terms) VALUES ('optimize')");
  }

  state(): StoreState {
    return this.sql<StoreState>(
      "SELECT *, (SELECT coalesce(max(number), 0) FROM search_removals) AS removals FROM search_state",
    ).get() as StoreState;
  }

  documentsFrom(key: number): Iterable<{ key: number; id: string; weight: number; lengths: string }> {
    return this.sql<never>("SELECT key, id, weight, lengths FROM search_documents WHERE key >= ? ORDER BY key").all(
      key,
    );
  }

  removedSince(removal: number): number[] {
    return this.keys("SELECT group_concat(document) AS keys FROM search_removals WHERE number > ?", removal);
  }

  labelled(label: string): number[] {
    return this.keys("SELECT group_concat(document) AS keys FROM search_labels WHERE label = ?", label);
  }

  postings(term: string): PostingGroup[] {
    return this.postingsBetween(`${term}_0`, `${term}_a`, term.length);
  }

  postingsFrom(prefix: string, maxChars: number): PostingGroup[] {
    const groups = this.postingsBetween(prefix, `${prefix}\u{10ffff}`, maxChars);
    return groups.filter(({ term }) => !term.includes(PAIR_MARK));
  }

  /** How many passages hold a term just once, up to `atMost`. A quick measure of how common the term is. */
  countHoldingOnce(term: string, atMost: number): number {
    const select = this.sql<{ passages: number }>(
      "SELECT count(*) AS passages FROM (SELECT 1 FROM search_terms WHERE search_terms MATCH ? LIMIT ?)",
    );
    return select.get(`"${term}_1"`, atMost)?.passages ?? 0;
  }

  /** The terms that start with a prefix, those that the most passages hold first. */
  termsFrom(prefix: string): string[] {
    const select = this.sql(`SELECT substr(term, 1, instr(term, '_') - 1) AS whole FROM (
        SELECT term, count(*) AS passages FROM search_postings WHERE term >= ? AND term <= ? GROUP BY term)
      GROUP BY whole ORDER BY sum(passages) DESC, whole`);
    const found = select.values(prefix, `${prefix}\u{10ffff}`).map(([term]) => term as string);
    return found.filter((term) => !term.includes(PAIR_MARK));
  }

  title(document: number): string {
    return this.sql<{ title: string }>("SELECT title FROM search_documents WHERE key = ?").get(document)?.title ?? "";
  }

  passage(key: number): Passage {
    return this.sql<Passage>("SELECT heading, text, offset FROM search_passages WHERE key = ?").get(key) as Passage;
  }

  storedPassage(key: number): StoredPassage | null {
    return this.sql<StoredPassage>(
      `SELECT hash, title, CASE d.key WHEN p.key THEN description ELSE '' END AS description, heading, text
      FROM search_passages p, (SELECT * FROM search_documents WHERE key <= ?1 ORDER BY key DESC LIMIT 1) d
      WHERE p.key = ?1`,
    ).get(key);
  }

  /** The hashes of passages, by keys that ascend; undefined for one that has been removed. */
  hashes(keys: number[]): (number | undefined)[] {
    const select = this.sql("SELECT key, hash FROM search_passages WHERE key BETWEEN ? AND ?");
    const hashes = new Map(select.values(keys[0] ?? 0, keys.at(-1) ?? 0) as [number, number][]);
    return keys.map((key) => hashes.get(key));
  }

  /** The database's file. */
  get file(): string {
    return this.db.filename;
  }

  /** False once the database has been closed or these tables have been dropped. */
  get isOpen(): boolean {
    try {
      this.db.run("SELECT 1 FROM search_state");
      return true;
    } catch {
      return false;
    }
  }

  private postingsBetween(first: string, last: string, maxChars: number): PostingGroup[] {
    const select = this.sql<{ term: string; keys: string }>(
      "SELECT term, group_concat(doc) AS keys FROM search_postings WHERE term >= ? AND term <= ? GROUP BY term",
    );
    return select.all(first, last).flatMap((row) => {
      const [term = "", count] = row.term.split("_");
      return term.length > maxChars ? [] : { term, count: Number(count), keys: JSON.parse(`[${row.keys}]`) };
    });
  }

  /** Runs a query that joins keys with `group_concat`. SQLite returns one string much faster than thousands of rows. */
  private keys(query: string, value: string | number): number[] {
    const row = this.sql<{ keys: string | null }>(query).get(value);
    return JSON.parse(`[${row?.keys ?? ""}]`);
  }

  /** A prepared statement, cached here because the database's own cache is small and shared with its owner. */
  private sql<Row>(text: string): Statement<Row, SQLQueryBindings[]> {
    if (!this.statements.has(text)) this.statements.set(text, this.db.prepare(text));
    return this.statements.get(text) as Statement<Row, SQLQueryBindings[]>;
  }
}
