import type { Database } from "bun:sqlite";
import { CacheFile, isDamaged, type KnowledgeBase } from "@librarian/bundle";

/** The most that is kept of each kind. */
const KEPT = 1000;

/** `answer`: a query's. `filing`: what became of an inbox note. `attempts`: how often a worker has had a path. `dream`: the last one. */
type Kind = "answer" | "filing" | "attempts" | "dream";

/** A concept as it was when something was concluded from it. */
export interface Witness {
  path: string;
  hash: string | null;
}

/** Recent outcomes, shared between processes. It is a cache: whatever goes wrong with it is a miss. */
export class Recall {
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

  /** The present state of concepts, to hold against the disk later. */
  witness(paths: string[]): Witness[] {
    return paths.map((path) => {
      try {
        return { path, hash: this.kb.read(path)?.hash ?? null };
      } catch {
        return { path, hash: null };
      }
    });
  }

  stillHold(witnesses: Witness[]): boolean {
    return this.witness(witnesses.map(({ path }) => path)).every(({ hash }, i) => hash === witnesses[i]?.hash);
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
    if (this.file?.isGone) this.close();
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
