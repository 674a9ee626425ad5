import { Database } from "bun:sqlite";
import { codeOf, UserError } from "./errors.ts";
import { privateFile } from "./private-files.ts";

export type Release = () => void;

/**
 * Takes a lock across processes, or returns undefined when it is held. The lock is a transaction on an empty
 * SQLite file, so the operating system frees it when its holder dies.
 */
export function tryLock(file: string): Release | undefined {
  const db = new Database(privateFile(file));
  try {
    db.run("PRAGMA journal_mode = MEMORY");
    db.run("BEGIN EXCLUSIVE");
    return () => db.close();
  } catch (error) {
    db.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

/** Waits for a lock. */
export async function lock(file: string, timeoutMs = 120_000): Promise<Release> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await Bun.sleep(1 + Math.random() * 8)) {
    const release = tryLock(file);
    if (release) return release;
  }
  throw new UserError(
    `Another Librarian process has held ${file} for ${timeoutMs / 1000} s. Try again, or end that process.`,
    "conflict",
  );
}

export function isBusy(error: unknown): boolean {
  return codeOf(error)?.startsWith("SQLITE_BUSY") ?? false;
}
