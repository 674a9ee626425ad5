import type { Database } from "bun:sqlite";
import { signatureOf } from "@librarian/base/files";
import { CacheFile, isDamaged } from "../index/cache-file.ts";
import { statOf } from "../paths.ts";
import type { ChangeHeader } from "../types.ts";
import { CHANGES, changeHeaders, changeIds } from "./history.ts";

/** A folder that changed less long ago than this may change again without a new time. */
const SETTLED_MS = 2000;

/**
 * The changes with a key, newest first: all, or those older than the id `before`. A key is a path, `undo`, or
 * `follows <id>`. Only the records that are taken are read.
 */
export function findChanges(root: string, key: string, before = "~"): IteratorObject<ChangeHeader> {
  const ids = idsInCache(root, key) ?? changeIds(root);
  const earlier = ids.filter((id) => id < before);
  return changeHeaders(root, earlier).filter((header) => keysOf(header).includes(key));
}

function keysOf({ files, undoes, follows }: ChangeHeader): string[] {
  return [...files.map(({ path }) => path), ...(undoes ? ["undo"] : []), ...(follows ? [`follows ${follows}`] : [])];
}

/** Undefined when there is no history, or when the cache is busy, damaged or cannot be written. */
function idsInCache(root: string, key: string): string[] | undefined {
  const folder = statOf(root + CHANGES);
  if (!folder) return undefined;
  const cache = new CacheFile(root, "history", "1", createTables);
  const { db } = cache;
  try {
    const seen = db.query<{ signature: string }, []>("SELECT signature FROM folder").get()?.signature;
    const settled = Date.now() - folder.ctimeMs > SETTLED_MS ? signatureOf(folder) : "";
    if (seen !== signatureOf(folder)) db.transaction(() => catchUp(db, root, settled)).immediate();
    return db.query("SELECT id FROM keys WHERE key = ? ORDER BY id DESC").values(key).flat().map(String);
  } catch (error) {
    if (isDamaged(error)) cache.discard();
    return undefined;
  } finally {
    cache.close();
  }
}

function createTables(db: Database): void {
  db.run(`CREATE TABLE IF NOT EXISTS keys (id TEXT, key TEXT, PRIMARY KEY (id, key)) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS by_key ON keys (key, id);
    CREATE TABLE IF NOT EXISTS folder (signature TEXT)`);
}

/** Adds the records that are new since the last look, and drops those that are gone. */
function catchUp(db: Database, root: string, signature: string): void {
  const stored = new Set(changeIds(root));
  const known = new Set(db.query("SELECT DISTINCT id FROM keys").values().flat().map(String));
  for (const id of known.difference(stored)) db.query("DELETE FROM keys WHERE id = ?").run(id);
  for (const header of changeHeaders(root, [...stored.difference(known)])) {
    for (const key of keysOf(header)) db.query("INSERT OR IGNORE INTO keys VALUES (?, ?)").run(header.id, key);
  }
  db.run("DELETE FROM folder");
  db.query("INSERT INTO folder VALUES (?)").run(signature);
}
