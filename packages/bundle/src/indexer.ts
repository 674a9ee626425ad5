import { type Dirent, readdirSync, type Stats } from "node:fs";
import { messageOf } from "@librarian/okf/problem";
import { INDEX_VERSION, type Meaning } from "@librarian/search";
import { CacheFile, isDamaged, isUnwritable } from "./cache-file.ts";
import { CATALOG_VERSION, Catalog } from "./catalog.ts";
import { loadConcept } from "./concept.ts";
import { isConceptPath, isHidden, locate, statOf } from "./paths.ts";
import { Watcher } from "./watcher.ts";

/** How long one transaction may keep this process, and other writers of the index, waiting. */
const SLICE_MS = 1000;
const DEBOUNCE_MS = 100;
const BULK_FILES = 500;
/** SQLite's small page cache and frequent checkpoints suit a server, but not the writing of a whole index. */
const FOR_BULK = "PRAGMA cache_size = -128000; PRAGMA wal_autocheckpoint = 30000";
const FOR_SERVING =
  "PRAGMA cache_size = -2000; PRAGMA wal_autocheckpoint = 1000; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory";

/** Keeps the catalog in step with the files: one sweep at first use, then only what the watcher reports. */
export class Indexer {
  private open?: { file: CacheFile; catalog: Catalog; hadRoot: boolean };
  private swept = false;
  private inMemory: boolean;
  private closed = false;
  private catchingUp: Promise<unknown> = Promise.resolve();
  private timer?: Timer;
  private readonly watcher?: Watcher;

  constructor(
    private readonly root: string,
    private readonly options: { watch?: boolean; inMemory?: boolean; meaning?: Meaning; onChange: () => void },
  ) {
    this.inMemory = options.inMemory ?? false;
    if (options.watch) this.watcher = new Watcher(root, () => this.catchUpSoon());
  }

  /** Runs `read` on an up-to-date catalog. */
  use<T>(read: (catalog: Catalog) => T | Promise<T>): Promise<T> {
    return this.recovering(async () => {
      const turn = this.catchingUp.then(() => this.catchUp());
      this.catchingUp = turn.catch(() => {});
      await turn;
      return read(this.current().catalog);
    });
  }

  /** Indexes files that this process has just written. It does not wait for the first sweep. */
  async refresh(paths: string[]): Promise<void> {
    await this.recovering(() => this.index(paths.filter((path) => isConceptPath(path) && !path.startsWith("/."))));
    this.options.onChange();
  }

  /** Forgets everything, as after files have changed wholesale. */
  reset(): void {
    this.open?.file.close();
    this.open = undefined;
    this.swept = false;
    this.watcher?.close();
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    this.reset();
  }

  private current(): { file: CacheFile; catalog: Catalog } {
    if (this.closed) throw new Error("The bundle has been closed.");
    if (this.open && (this.open.file.isGone || (!this.open.hadRoot && statOf(this.root)))) this.reset();
    if (!this.open) {
      const version = `${CATALOG_VERSION}.${INDEX_VERSION}`;
      const hadRoot = statOf(this.root) !== undefined;
      const file = new CacheFile(this.root, "index", version, Catalog.create, this.inMemory);
      this.open = { file, catalog: new Catalog(file.db, this.options.meaning), hadRoot };
    }
    return this.open;
  }

  /** Starts over with a new index when this one is damaged, and with one in memory when it cannot be written. */
  private async recovering<T>(work: () => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const { file } = this.current();
      try {
        return await work();
      } catch (error) {
        if (attempt === 2 || this.closed) throw error;
        if (this.open?.file !== file) continue;
        if (isDamaged(error) || error instanceof SyntaxError) file.discard();
        else if (isUnwritable(error)) this.inMemory = true;
        else throw error;
        this.reset();
      }
    }
  }

  private catchUpSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      // A failure here shows again in the next request, which can report it.
      this.use(this.options.onChange).catch(() => {});
    }, DEBOUNCE_MS).unref();
  }

  private async catchUp(): Promise<void> {
    const opened = this.current();
    const paths = this.swept ? (this.watcher?.take() ?? []) : ["/"];
    this.swept = false;
    const files = paths.flatMap((path) => {
      const stat = statOf(this.root + path);
      const isFolder = path === "/" || stat?.isDirectory() || this.watcher?.has(path);
      const isFile = isConceptPath(path) || stat?.isSymbolicLink() || opened.catalog.signature(path) !== undefined;
      return [...(isFolder ? this.sweep(path) : []), ...(isFile ? [path] : [])];
    });
    // An edit can leave size and times alike, so a file that the watcher named is read whatever its signature.
    const bulk = files.length > BULK_FILES;
    if (bulk) opened.file.db.run(FOR_BULK);
    await this.index(files, new Set(paths));
    if (bulk && this.open === opened) opened.file.db.run(FOR_SERVING);
    if (this.open === opened) this.swept = true;
    else await this.catchUp();
  }

  /** The files under a folder that are not as the catalog has them. Only metadata is read. */
  private sweep(top: string): string[] {
    const known = this.current().catalog.signatures(top);
    const changed: string[] = [];
    this.watcher?.drop(top);
    const folders = statOf(this.root + top.replace(/\/$/, ""))?.isDirectory() ? [top] : [];
    for (const folder of folders) {
      this.watcher?.add(folder);
      let entries: Dirent[] = [];
      try {
        entries = readdirSync(this.root + folder, { withFileTypes: true });
      } catch {
        if (folder !== "/") changed.push(folder);
      }
      for (const entry of entries) {
        if (isHidden(entry.name)) continue;
        const path = `${folder === "/" ? "" : folder}/${entry.name}`;
        if (entry.isDirectory()) folders.push(path);
        else if (entry.isSymbolicLink() || isConceptPath(path)) {
          if (known.get(path) !== signatureOf(this.stat(path))) changed.push(path);
          known.delete(path);
        }
      }
    }
    return [...changed, ...known.keys()];
  }

  /** Files are read inside the transaction, so an older reading never replaces another process's newer one. */
  private async index(paths: string[], suspect?: Set<string>): Promise<void> {
    for (let done = 0; done < paths.length; ) {
      const { file, catalog } = this.current();
      done = await file.write(() => {
        let at = done;
        for (const until = performance.now() + SLICE_MS; at < paths.length && performance.now() < until; at++) {
          const path = paths[at] as string;
          const stat = this.stat(path);
          if (suspect?.has(path) || catalog.signature(path) !== signatureOf(stat)) this.indexFile(catalog, path, stat);
        }
        return at;
      });
      // The pause is other writers' turn.
      if (done < paths.length) await Bun.sleep(20);
    }
  }

  private indexFile(catalog: Catalog, path: string, stat: Stats | undefined): void {
    let concept = null;
    try {
      // A link that stays inside is passed over, since its target is indexed under its own name.
      if (stat && locate(this.root, path) === path) {
        if (stat.isDirectory()) readdirSync(this.root + path);
        else if (isConceptPath(path)) concept = loadConcept(this.root, path, stat);
      }
    } catch (error) {
      const severity = stat?.isSymbolicLink() ? "warning" : "error";
      catalog.put(path, signatureOf(stat) ?? "", null, [{ severity, line: 1, message: messageOf(error) }]);
      return;
    }
    if (stat && !stat.isDirectory()) catalog.put(path, signatureOf(stat) ?? "", concept, concept?.problems ?? []);
    else catalog.remove(path);
  }

  private stat(path: string): Stats | undefined {
    try {
      return statOf(this.root + path);
    } catch {
      return undefined;
    }
  }
}

function signatureOf(stat: Stats | undefined): string | undefined {
  return stat && `${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}:${stat.ino}`;
}
