import { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { codeOf } from "@librarian/base/errors";
import { namesIn } from "@librarian/base/files";
import { isBusy } from "@librarian/base/lock";
import { privateFile } from "@librarian/base/private-files";
import { statOf } from "../paths.ts";
import { stateFolder } from "../state.ts";

/**
 * A SQLite file under `.librarian/cache/`, shared between processes. Everything in it can be rebuilt, so a damaged
 * one is replaced, and where the bundle cannot be written it lives in memory.
 */
export class CacheFile {
  readonly db: Database;
  /** Undefined for a cache in memory. */
  file?: string;
  isClosed = false;
  private inode?: number;

  /** `version` is part of the file's name: a change of schema starts a new file and removes the old one. */
  constructor(
    readonly root: string,
    name: string,
    version: string,
    schema: (db: Database) => void,
    inMemory = false,
  ) {
    const onDisk = inMemory ? undefined : this.openFile(root, name, version, schema);
    this.db = onDisk ?? new Database(":memory:");
    if (!this.file) schema(this.db);
  }

  /** Whether the file has been deleted or replaced since it was opened. */
  get isGone(): boolean {
    return this.file !== undefined && statOf(this.file)?.ino !== this.inode;
  }

  /** Runs `work` in a write transaction. The wait for other writers does not block this process. */
  async write<T>(work: () => T): Promise<T> {
    for (;;) {
      try {
        return this.db.transaction(work).immediate();
      } catch (error) {
        if (!isBusy(error)) throw error;
      }
      await Bun.sleep(2);
    }
  }

  close(): void {
    this.isClosed = true;
    this.db.close();
  }

  /** Closes and deletes a file that turned out to be damaged. */
  discard(): void {
    const ours = !this.isGone;
    this.close();
    if (this.file && ours) removeDatabase(this.file);
  }

  /** Opens the file, replacing a damaged one once. Returns undefined when it cannot be opened. */
  private openFile(root: string, name: string, version: string, schema: (db: Database) => void): Database | undefined {
    if (!statOf(root)) return undefined;
    let replaced = false;
    let waits = 0;
    for (;;) {
      let db: Database | undefined;
      let file: string | undefined;
      try {
        const folder = stateFolder(root, "cache");
        file = `${folder}/${name}-${version}.sqlite`;
        if (!statOf(file)) {
          const older = namesIn(folder).filter((old) => old.startsWith(`${name}-`) && !old.includes(`-${version}.`));
          for (const old of older) rmSync(`${folder}/${old}`, { force: true });
        }
        db = new Database(privateFile(file));
        db.run("PRAGMA busy_timeout = 100; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
        schema(db);
        this.file = file;
        this.inode = statOf(file)?.ino;
        return db;
      } catch (error) {
        db?.close();
        if (isBusy(error) && waits < 200) {
          waits++;
          Bun.sleepSync(1 + Math.random() * 10);
        } else if (file && isDamaged(error) && !replaced) {
          replaced = true;
          removeDatabase(file);
        } else {
          return undefined;
        }
      }
    }
  }
}

/** Whether an error means that a cache file is corrupt. */
export function isDamaged(error: unknown): boolean {
  const unreadable =
    error instanceof Error && /no such (?:table|column)|malformed|vtable constructor/.test(error.message);
  return unreadable || /^SQLITE_(?:CORRUPT|NOTADB|IOERR_SHORT_READ)/.test(codeOf(error) ?? "");
}

/** Whether an error means that a cache file cannot be written, as on a full or read-only disk. */
export function isUnwritable(error: unknown): boolean {
  return /^SQLITE_(?:FULL|READONLY|IOERR|CANTOPEN)/.test(codeOf(error) ?? "");
}

function removeDatabase(file: string): void {
  for (const suffix of ["-wal", "-shm", ""]) rmSync(file + suffix, { force: true });
}
