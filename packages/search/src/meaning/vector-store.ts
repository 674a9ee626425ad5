import { Database } from "bun:sqlite";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "@librarian/base/errors";
import { type Release, tryLock } from "@librarian/base/lock";
import { privateFile } from "@librarian/base/private-files";
import { packVectors } from "./vector-bytes.ts";

/** Changes when the table, or the way a passage becomes vectors, does. */
const VERSION = 2;
/** Vectors that no index has asked for in this many days are deleted. */
const KEPT_DAYS = 90;
/** A vector's date is renewed at most this often, so that reading seldom writes. */
const RENEW_DAYS = 30;

const DAY_MS = 86_400_000;

const today = (): number => Math.floor(Date.now() / DAY_MS);

/** One model's vectors, by the hash of the passage they stand for: a cache, shared between processes and indexes. */
export class VectorStore {
  private readonly file: string;
  private readonly db: Database;
  private readonly inode: number;
  private embeddingLock?: { release: Release; holders: number };

  constructor(
    readonly folder: string,
    model: string,
  ) {
    this.file = join(folder, `vectors-${VERSION}-${model}.sqlite`);
    // Another model's store is deleted only when long unchanged: an installation that shares the bundle may use it.
    for (const other of storesIn(folder)) {
      if (other !== this.file && statSync(other).mtimeMs < Date.now() - RENEW_DAYS * DAY_MS) removeStore(other);
    }
    try {
      this.db = open(this.file);
    } catch (error) {
      if (!this.discardIfDamaged(error)) throw error;
      this.db = open(this.file);
    }
    this.inode = statSync(this.file).ino;
  }

  /** Whether the file has been deleted or replaced since it was opened. */
  get isGone(): boolean {
    return statSync(this.file, { throwIfNoEntry: false })?.ino !== this.inode;
  }

  /** The packed vectors of each passage, or undefined where it has none yet. */
  get(hashes: number[]): (Int8Array | undefined)[] {
    const select = this.db.query<{ used: number; vectors: Uint8Array }, [number]>(
      "SELECT used, vectors FROM vectors WHERE hash = ?",
    );
    const rows = this.db.transaction(() => hashes.map((hash) => select.get(hash)))();
    const renewBefore = today() - RENEW_DAYS;
    const toRenew = hashes.filter((_, at) => (rows[at]?.used ?? Infinity) < renewBefore);
    if (toRenew.length > 0) {
      this.db
        .query("UPDATE vectors SET used = ? WHERE hash IN (SELECT value FROM json_each(?))")
        .run(today(), JSON.stringify(toRenew));
    }
    return rows.map((row) =>
      row ? new Int8Array(row.vectors.buffer, row.vectors.byteOffset, row.vectors.length) : undefined,
    );
  }

  put(hash: number, vectors: Float32Array[]): Int8Array {
    const bytes = packVectors(vectors);
    this.db.query("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)").run(hash, today(), bytes);
    return bytes;
  }

  /** Deletes the vectors that have long gone unused. */
  prune(): void {
    this.db.query("DELETE FROM vectors WHERE used < ?").run(today() - KEPT_DAYS);
  }

  /**
   * Takes the lock that lets one process embed at a time, or returns undefined when another process has it.
   * The indexes of this process share the lock, which is released when the last of them disposes of it.
   */
  tryEmbeddingLock(): Disposable | undefined {
    if (!this.embeddingLock) {
      const release = tryLock(join(this.folder, "embedding.lock"));
      if (!release) return undefined;
      this.embeddingLock = { release, holders: 0 };
    }
    const lock = this.embeddingLock;
    lock.holders++;
    return {
      [Symbol.dispose]: () => {
        lock.holders--;
        if (lock.holders > 0) return;
        lock.release();
        this.embeddingLock = undefined;
      },
    };
  }

  /** Deletes the file if the error says that it is damaged, so that the next store starts afresh. */
  discardIfDamaged(error: unknown): boolean {
    if (!/^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? "")) return false;
    removeStore(this.file);
    return true;
  }

  close(): void {
    this.db.close();
  }
}

/** Deletes the vector stores in a folder. */
export function removeVectors(folder: string): void {
  storesIn(folder).forEach(removeStore);
}

function storesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => /^vectors-\d+-[0-9a-f]+\.sqlite$/.test(name))
    .map((name) => join(folder, name));
}

function removeStore(file: string): void {
  for (const suffix of ["-shm", "-wal", ""]) rmSync(file + suffix, { force: true });
}

function open(file: string): Database {
  const db = new Database(privateFile(file));
  try {
    db.run(`PRAGMA busy_timeout = 1000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      CREATE TABLE IF NOT EXISTS vectors (hash INTEGER PRIMARY KEY, used INTEGER, vectors BLOB);
      CREATE INDEX IF NOT EXISTS vectors_by_use ON vectors (used)`);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
