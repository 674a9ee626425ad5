import type { Database } from "bun:sqlite";
import { CacheFile, isDamaged, type KnowledgeBase } from "@librarian/bundle";

/** How many entries of each kind are kept. */
const KEPT = 1000;

/**
 * - `answer`: a query's answer.
 * - `filing`: what became of an inbox note.
 * - `attempts`: how many times a worker has been given a path.
 * - `kept`: a worker has just seen this inbox note, and has not filed it.
 * - `dream`: the last dream, and the signals that earlier dreams tried.
 */
type Kind = "answer" | "filing" | "attempts" | "kept" | "dream";

/** The hash that a concept had when an outcome was cached, or null if it did not exist. */
export interface ConceptVersion {
  path: string;
  hash: string | null;
}

/**
 * Recent outcomes, shared between processes. It never throws: a failed read is a miss, and a failed write is dropped.
 */
export class OutcomeCache {
  private file?: CacheFile;

  constructor(private readonly kb: KnowledgeBase) {}

  get<T>(kind: Kind, key: string, maxAgeMs: number): T | undefined {
    return this.select<T>("kind = ? AND at > ? AND key = ?", kind, this.since(maxAgeMs), key)[0];
  }

  /** Newest first. */
  recent<T>(kind: Kind, maxAgeMs: number, limit: number): T[] {
    return this.select<T>("kind = ? AND at > ? ORDER BY at DESC LIMIT ?", kind, this.since(maxAgeMs), limit);
  }

  async set(kind: Kind, key: string, value: unknown): Promise<void> {
    try {
      const file = this.open();
      await file.write(() => {
        file.db.run("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?)", [
          kind,
          key,
          this.since(0),
          JSON.stringify(value),
        ]);
        file.db.run(
          "DELETE FROM outcomes WHERE rowid IN (SELECT rowid FROM outcomes WHERE kind = ? ORDER BY at DESC LIMIT -1 OFFSET ?)",
          [kind, KEPT],
        );
      });
    } catch (error) {
      this.recover(error);
    }
  }

  /** The current versions of these concepts. Store them with an outcome, and check them later with `areCurrent`. */
  versionsOf(paths: string[]): ConceptVersion[] {
    return paths.map((path) => {
      try {
        return { path, hash: this.kb.read(path)?.hash ?? null };
      } catch {
        return { path, hash: null };
      }
    });
  }

  /** Whether none of these concepts has changed since `versionsOf`. */
  areCurrent(versions: ConceptVersion[]): boolean {
    const current = this.versionsOf(versions.map(({ path }) => path));
    return current.every(({ hash }, i) => hash === versions[i]?.hash);
  }

  close(): void {
    this.file?.close();
    this.file = undefined;
  }

  private select<T>(where: string, ...values: (string | number)[]): T[] {
    try {
      const rows = this.open()
        .db.query(`SELECT value FROM outcomes WHERE ${where}`)
        .values(...values);
      return rows.map(([value]) => JSON.parse(String(value)) as T);
    } catch (error) {
      this.recover(error);
      return [];
    }
  }

  private open(): CacheFile {
    if (this.file?.isGone || this.file?.root !== this.kb.root) this.close();
    this.file ??= new CacheFile(this.kb.root, "outcomes", "1", createTable);
    return this.file;
  }

  private recover(error: unknown): void {
    if (isDamaged(error)) this.file?.discard();
    this.close();
  }

  private since(ageMs: number): number {
    return this.kb.now().getTime() - ageMs;
  }
}

function createTable(db: Database): void {
  db.run(`CREATE TABLE IF NOT EXISTS outcomes (kind TEXT, key TEXT, at INTEGER, value TEXT, UNIQUE (kind, key));
    CREATE INDEX IF NOT EXISTS outcomes_by_time ON outcomes (kind, at)`);
}
