import type { Database } from "bun:sqlite";
import { posix } from "node:path";
import { type MeaningSource, SearchIndex } from "@librarian/search";
import { type ProjectLayout, sumCounts } from "../layout.ts";
import { linkName } from "../links.ts";
import { isConflictPath, isInbox, isInboxNote, isPlaybookOrBook, isReserved } from "../paths.ts";
import type { Citation } from "../sources.ts";
import type { Entry, GraphLink, Inventory, Selection } from "../types.ts";
import type { ConceptRecord, FileRecord } from "./file-record.ts";
import { readInventory } from "./inventory.ts";
import { isTypeLabel, labelsOf } from "./labels.ts";
import { LinkTable } from "./link-table.ts";
import type { Period } from "./period.ts";
import { SCHEMA } from "./schema.ts";
import { resolveSelection } from "./selection.ts";

/** What is known of the bundle without reading it: concepts, links, problems and the search index. All of it is a cache. */
export class BundleIndex {
  readonly fullText: SearchIndex;
  readonly linkTable: LinkTable;
  private cachedInventory?: { version?: string; inventory: Inventory };

  static create(db: Database): void {
    db.run(SCHEMA);
    new SearchIndex(db);
  }

  constructor(
    private readonly db: Database,
    meaning?: MeaningSource,
  ) {
    this.linkTable = new LinkTable(db);
    this.fullText = new SearchIndex(db, { meaning });
  }

  /** Records distinct files, inside the caller's transaction. It writes one table at a time, for speed. */
  put(records: FileRecord[]): void {
    const added: ConceptRecord[] = [];
    const dropped: Entry[] = [];
    const createdOrDeleted: string[] = [];
    for (const { path, signature, problems, concept: read } of records) {
      if (signature === undefined) this.run("DELETE FROM files WHERE path = ?", path);
      else this.run("INSERT OR REPLACE INTO files VALUES (?, ?)", path, signature);
      if (isReserved(path)) this.putReserved(path, read);
      const concept = isReserved(path) ? undefined : read;
      const old = this.entry(path);
      if (old && concept && isSameVersion(old, concept.entry)) continue;
      this.run("DELETE FROM problems WHERE path = ?", path);
      for (const { severity, line, message, kind = null } of problems) {
        this.run("INSERT INTO problems VALUES (?, ?, ?, ?, ?)", path, severity, line, message, kind);
      }
      if (old) dropped.push(old);
      if (concept) added.push(concept);
      if (Boolean(old) !== Boolean(concept)) createdOrDeleted.push(path);
    }
    for (const entry of dropped) this.dropConcept(entry);
    for (const concept of added) this.addConcept(concept);
    this.linkTable.update(dropped, added, createdOrDeleted);
    this.fullText.putAll(added.map(({ document }) => document));
    this.toggleFingerprint([...dropped, ...added.map(({ entry }) => entry)]);
  }

  signature(path: string): string | undefined {
    return this.column("SELECT signature FROM files WHERE path = ?", path)[0];
  }

  /** The signatures of the files under a folder. */
  signatures(folder: string): Map<string, string> {
    const prefix = folder.replace(/\/$/, "");
    const query = this.db.query("SELECT path, signature FROM files WHERE path > ? AND path < ?");
    return new Map(query.values(`${prefix}/`, `${prefix}0`) as [string, string][]);
  }

  /** When the last recorded sweep of the whole bundle began, by `Date.now()`. The index holds every earlier change. */
  sweptAt(): number {
    return Number(this.column("SELECT started FROM sweep")[0] ?? 0);
  }

  recordSweep(startedAt: number): void {
    this.run("INSERT OR REPLACE INTO sweep VALUES (1, ?)", startedAt);
  }

  /** Changes whenever any concept's path or bytes do, and is the same again when the change is undone. */
  fingerprint(): string {
    return this.column("SELECT value FROM fingerprint")[0] ?? "0";
  }

  entry(path: string): Entry | undefined {
    return this.entries("SELECT entry FROM concepts WHERE path = ?", path)[0];
  }

  /** What is known of search hits, by path: of concepts, and of an `index.md` or a `log.md` with a person's prose. */
  entriesOfHits(paths: string[]): Map<string, Entry> {
    const from = (table: string): string => `SELECT entry FROM json_each(?1) CROSS JOIN ${table} t ON t.path = value`;
    const entries = this.entries(`${from("concepts")} UNION ALL ${from("reserved")}`, JSON.stringify(paths));
    return new Map(entries.map((entry) => [entry.path, entry]));
  }

  /** The paths of all that is searched and is dated within a period. */
  datedIn(period: Period): string[] {
    const from = (table: string): string => `SELECT path FROM ${table} WHERE date BETWEEN ?1 AND ?2`;
    return this.column(`${from("concepts")} UNION ALL ${from("reserved")}`, ...period);
  }

  /** Concepts by path, or the `newest` few. */
  find(selection: Selection, newest?: number): Entry[] {
    const { filter, period } = resolveSelection(selection);
    const { all, any, none, exclude } = filter;
    const placeholders = (values: string[]): string => values.map(() => "?").join();
    const hasLabel = (): string => "instr(labels, char(10) || ? || char(10))";
    const conditions = all.map((labels) => `(${[labels].flat().map(hasLabel).join(" OR ")})`);
    if (any.length > 0) conditions.push(`path IN (SELECT path FROM types WHERE label IN (${placeholders(any)}))`);
    conditions.push(...none.map(() => `NOT ${hasLabel()}`));
    if (exclude.length > 0) conditions.push(`path NOT IN (${placeholders(exclude)})`);
    if (period) conditions.push("date BETWEEN ? AND ?");
    const order = newest === undefined ? "path" : `date DESC LIMIT ${Math.trunc(newest)}`;
    const where = conditions.join(" AND ") || "1";
    return this.entries(
      `SELECT entry FROM concepts WHERE ${where} ORDER BY ${order}`,
      ...all.flat(),
      ...any,
      ...none,
      ...exclude,
      ...(period ?? []),
    );
  }

  /** The newest `count` concepts of each project, and of the global ones. */
  newestOfEachProject(count: number): Entry[] {
    const place = "row_number() OVER (PARTITION BY entry ->> 'project' ORDER BY date DESC)";
    const ranked = `SELECT path, ${place} AS place FROM concepts WHERE entry ->> 'correction' IS NULL`;
    const newest = `SELECT path FROM (${ranked}) WHERE place <= ${Math.trunc(count)}`;
    return this.entries(`SELECT entry FROM concepts WHERE path IN (${newest})`);
  }

  /** The folders and types of each project, and of the global concepts. */
  layouts(): ProjectLayout[] {
    const groups = this.rows<{ project: string | null; folder: string; type: string; concepts: number }>(
      "SELECT entry ->> 'project' AS project, folder, type, count(*) AS concepts FROM concepts GROUP BY 1, 2, 3",
    );
    return [...Map.groupBy(groups, ({ project }) => project ?? undefined)].map(([project, own]) => ({
      project,
      concepts: own.reduce((sum, { concepts }) => sum + concepts, 0),
      folders: sumCounts(own.map(({ folder, concepts }) => [folder, concepts])),
      types: sumCounts(own.map(({ type, concepts }) => [type, concepts])),
    }));
  }

  /** The paths under a folder. `prefix` is the folder's path with a final slash. */
  paths(prefix: string): string[] {
    return this.column("SELECT path FROM concepts WHERE path > ? AND path < ?", prefix, `${prefix.slice(0, -1)}0`);
  }

  /** The folders that hold a concept. */
  folders(): string[] {
    return this.column("SELECT DISTINCT folder FROM concepts");
  }

  /** Whether there are more than `count` concepts. */
  holdsMoreThan(count: number): boolean {
    return this.column(`SELECT path FROM concepts LIMIT 1 OFFSET ${Math.trunc(count)}`).length > 0;
  }

  /** All links, or those out of and into one concept. */
  links(path?: string): GraphLink[] {
    return this.linkTable.list(path);
  }

  /** The hashed sources of all concepts, or of one. */
  citations(path?: string): (Citation & { path: string })[] {
    if (path === undefined) return this.rows("SELECT * FROM citations");
    return this.rows("SELECT * FROM citations WHERE path = ?", path);
  }

  expired(now: string): string[] {
    return this.column("SELECT path FROM concepts WHERE stale_after <= ?", now);
  }

  /** The counts and findings for the whole bundle. They are cached until any process writes to the index. */
  inventory(): Inventory {
    const [version] = this.column("SELECT data_version || ':' || total_changes() FROM pragma_data_version");
    if (!this.cachedInventory || this.cachedInventory.version !== version) {
      this.cachedInventory = { version, inventory: readInventory(this.db) };
    }
    return this.cachedInventory.inventory;
  }

  /** An `index.md` or a `log.md` is searched and no more, so it stays out of the concepts' tables. */
  private putReserved(path: string, prose: ConceptRecord | undefined): void {
    this.run("DELETE FROM reserved WHERE path = ?", path);
    this.fullText.remove(path);
    if (!prose) return;
    this.run("INSERT INTO reserved VALUES (?, ?, ?)", path, prose.entry.date, JSON.stringify(prose.entry));
    this.fullText.putAll([prose.document]);
  }

  private addConcept({ entry, document, citations }: ConceptRecord): void {
    const { path, type, date, staleAfter = null } = entry;
    const row = [path, linkName(path), posix.dirname(path), type, roleOf(entry), date, staleAfter];
    const { labels = [] } = document;
    const labelLines = `\n${labels.join("\n")}\n`;
    this.run("INSERT INTO concepts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...row, labelLines, JSON.stringify(entry));
    for (const label of labels.filter(isTypeLabel)) this.run("INSERT INTO types VALUES (?, ?)", label, path);
    for (const { resource, hash, project = "" } of citations) {
      this.run("INSERT OR IGNORE INTO citations VALUES (?, ?, ?, ?)", path, resource, hash, project);
    }
  }

  private dropConcept(entry: Entry): void {
    const { path } = entry;
    this.run("DELETE FROM concepts WHERE path = ?", path);
    this.run("DELETE FROM citations WHERE path = ?", path);
    for (const label of labelsOf(entry).filter(isTypeLabel)) {
      this.run("DELETE FROM types WHERE label = ? AND path = ?", label, path);
    }
    this.fullText.remove(path);
  }

  /** XORs each entry into the fingerprint, which adds one that was absent and removes one that was present. */
  private toggleFingerprint(entries: Entry[]): void {
    if (entries.length === 0) return;
    let value = BigInt(`0x${this.fingerprint()}`);
    for (const { path, hash } of entries) value ^= Bun.hash.xxHash64(path + hash);
    this.run("INSERT OR REPLACE INTO fingerprint VALUES (1, ?)", value.toString(16));
  }

  private run(sql: string, ...values: (string | number | null)[]): void {
    this.db.query(sql).run(...values);
  }

  private rows<Row>(sql: string, ...values: string[]): Row[] {
    return this.db.query<Row, string[]>(sql).all(...values);
  }

  private column(sql: string, ...values: string[]): string[] {
    return this.db
      .query(sql)
      .values(...values)
      .map(([value]) => value as string);
  }

  private entries(sql: string, ...values: string[]): Entry[] {
    return this.column(sql, ...values).map((json) => JSON.parse(json) as Entry);
  }
}

function isSameVersion(a: Entry, b: Entry): boolean {
  return a.hash === b.hash && a.date === b.date && a.ignored === b.ignored;
}

/** A concept's role in the inventory. Only a `note` can be reported as an orphan. */
export function roleOf(entry: Entry): "note" | "inbox" | "conflict" | "other" {
  if (entry.ignored) return "other";
  if (isConflictPath(entry.path)) return "conflict";
  if (isInboxNote(entry)) return "inbox";
  if (entry.unmerged) return "conflict";
  return isPlaybookOrBook(entry.types) || isInbox(entry.path) ? "other" : "note";
}
