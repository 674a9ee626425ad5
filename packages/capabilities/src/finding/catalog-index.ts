import type { Database } from "bun:sqlite";
import { codeOf } from "@librarian/base/errors";
import { privateRoot } from "@librarian/base/private-files";
import { CacheFile, isDamaged } from "@librarian/bundle";
import { INDEX_VERSION, SearchIndex } from "@librarian/search";
import type { Capability } from "../catalog/capability.ts";
import { type CapabilityOptions, cacheFolder } from "../options.ts";
import { DOCUMENTS_VERSION, documentsOf } from "./documents.ts";

/** Other calls get a turn between batches while a large catalog is indexed. */
const BATCH = 50;

interface Open {
  cache: CacheFile;
  index: SearchIndex;
}

/** The search index of a catalog. It is a cache: one that is deleted, damaged or unwritable is built again. */
export class CatalogIndex {
  #open?: Open;

  constructor(private readonly options: CapabilityOptions) {}

  /** Runs `read` on an index that holds exactly these capabilities. */
  async use<T>(capabilities: Capability[], read: (index: SearchIndex) => Promise<T>): Promise<T> {
    if (this.#open?.cache.isGone) this.close();
    this.#open ??= this.#connect(false);
    const open = this.#open;
    try {
      await update(open, capabilities);
      return await read(open.index);
    } catch (error) {
      if (!isDamaged(error) && !codeOf(error)?.startsWith("SQLITE_")) throw error;
      if (this.#open === open) {
        open.cache.discard();
        this.#open = this.#connect(!isDamaged(error));
      }
      await update(this.#open, capabilities);
      return read(this.#open.index);
    }
  }

  close(): void {
    this.#open?.cache.close();
    this.#open = undefined;
  }

  #connect(inMemory: boolean): Open {
    const folder = cacheFolder(this.options);
    try {
      privateRoot(folder);
    } catch {
      // With no folder, the index lives in memory.
    }
    let index: SearchIndex | undefined;
    const schema = (db: Database) => {
      db.run("CREATE TABLE IF NOT EXISTS capabilities (id TEXT PRIMARY KEY, stamp TEXT, documents TEXT)");
      index = new SearchIndex(db, { meaning: this.options.meaning });
    };
    const cache = new CacheFile(folder, "index", `${INDEX_VERSION}.${DOCUMENTS_VERSION}`, schema, inMemory);
    return { cache, index: index as SearchIndex };
  }
}

async function update({ cache, index }: Open, capabilities: Capability[]): Promise<void> {
  const { db } = cache;
  const indexed = new Map(db.query("SELECT id, stamp FROM capabilities").values() as [string, string][]);
  const current = new Map(capabilities.map((capability) => [capability.id, capability]));
  const stale = [...new Set([...current.keys(), ...indexed.keys()])].filter(
    (id) => indexed.get(id) !== current.get(id)?.stamp,
  );
  const replace = (id: string) => {
    const capability = current.get(id);
    const row = db
      .query<{ stamp: string; documents: string }, [string]>("SELECT * FROM capabilities WHERE id = ?")
      .get(id);
    if (row?.stamp === capability?.stamp) return;
    for (const document of JSON.parse(row?.documents ?? "[]")) index.remove(document);
    db.query("DELETE FROM capabilities WHERE id = ?").run(id);
    if (!capability) return;
    const documents = documentsOf(capability);
    for (const document of documents) index.put(document);
    const ids = JSON.stringify(documents.map((document) => document.id));
    db.query("INSERT INTO capabilities VALUES (?, ?, ?)").run(id, capability.stamp, ids);
  };
  for (let at = 0; at < stale.length; at += BATCH) {
    if (at > 0) await Bun.sleep(0);
    await cache.write(() => stale.slice(at, at + BATCH).forEach(replace));
  }
}
