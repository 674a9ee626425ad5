import { Database } from "bun:sqlite";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "@librarian/base/errors";
import { isBusy } from "@librarian/base/lock";
import { privateFile, privateFolder, privateRoot } from "@librarian/base/private-files";

/** Raise the number when the tables, or the rules that fill them, change. */
const FILE = "cache/conversations-1.sqlite";

const SCHEMA = `
  PRAGMA busy_timeout = 100; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS transcripts (
    name TEXT PRIMARY KEY, stamp TEXT, position INTEGER, checksum TEXT, session TEXT, muted INTEGER, reading TEXT,
    problem TEXT);
  CREATE TABLE IF NOT EXISTS turns (
    id INTEGER PRIMARY KEY, transcript TEXT, path TEXT, client TEXT, folder TEXT, project TEXT COLLATE NOCASE, at TEXT,
    role TEXT, moment TEXT, text TEXT);
  CREATE INDEX IF NOT EXISTS turns_by_transcript ON turns (transcript);
  CREATE INDEX IF NOT EXISTS turns_by_path ON turns (path);
  CREATE INDEX IF NOT EXISTS turns_by_time ON turns (at, project, folder);
  CREATE INDEX IF NOT EXISTS moments ON turns (at) WHERE moment IS NOT NULL;
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (terms, tokenize = 'ascii');`;

/** Runs `work` on the index, which is open only meanwhile. It is a cache, so a damaged one is replaced. */
export async function withIndex<T>(home: string, work: (db: Database) => T | Promise<T>): Promise<T> {
  const run = async (): Promise<T> => {
    privateFolder(privateRoot(home), "cache");
    using db = new Database(privateFile(join(home, FILE)), { strict: true });
    await whenFree(() => db.run(SCHEMA));
    return await work(db);
  };
  return run().catch((error) => {
    if (!/^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? "")) throw error;
    removeIndex(home);
    return run();
  });
}

/** Runs `work` in one transaction, once no other process writes. */
export function write<T>(db: Database, work: () => T): Promise<T> {
  return whenFree(() => db.transaction(work).immediate());
}

export function hasIndex(home: string): boolean {
  return existsSync(join(home, FILE));
}

export function removeIndex(home: string): void {
  for (const suffix of ["-wal", "-shm", ""]) rmSync(join(home, FILE) + suffix, { force: true });
}

/** The lock that a process holds while it reads transcripts into the index. */
export function readingLock(home: string): string {
  return join(privateFolder(privateRoot(home), "cache"), "conversations.lock");
}

async function whenFree<T>(work: () => T): Promise<T> {
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!isBusy(error)) throw error;
    }
    await Bun.sleep(5);
  }
}
