import { type Dirent, readdirSync, readFileSync, type Stats } from "node:fs";
import { signatureOf } from "@librarian/base/files";
import { sha256 } from "@librarian/base/hash";
import { INDEX_VERSION } from "@librarian/search";
import { isConceptPath, isHidden, statOf } from "../paths.ts";
import type { BundleOptions } from "../types.ts";
import { inBatches } from "./batches.ts";
import { BundleIndex } from "./bundle-index.ts";
import { CacheFile, isDamaged, isUnwritable } from "./cache-file.ts";
import { readForIndex, statIfAllowed } from "./file-record.ts";
import { BUNDLE_INDEX_VERSION } from "./schema.ts";
import { Watcher } from "./watcher.ts";

const DEBOUNCE_MS = 100;
const BULK_FILES = 500;
/** SQLite's small page cache and frequent checkpoints suit a server, but not the writing of a whole index. */
const FOR_BULK = "PRAGMA cache_size = -128000; PRAGMA wal_autocheckpoint = 30000";
const FOR_SERVING =
  "PRAGMA cache_size = -2000; PRAGMA wal_autocheckpoint = 1000; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory";

/** Keeps the index in step with the files: one sweep at first use, then only what the watcher reports. */
export class Indexer {
  private open?: { file: CacheFile; index: BundleIndex; hadRoot: boolean };
  private swept = false;
  private inMemory: boolean;
  private closed = false;
  private catchingUp: Promise<unknown> = Promise.resolve();
  /** Files that `refresh` is indexing. Their commit is not acknowledged yet, so no read need wait for them. */
  private readonly refreshing = new Set<string>();
  /** Files to check again: those skipped while `refresh` was indexing them, and those that it failed to index. */
  private readonly deferred = new Set<string>();
  private timer?: Timer;
  private readonly watcher?: Watcher;

  constructor(
    private readonly root: string,
    private readonly options: Pick<BundleOptions, "watch" | "meaning" | "readAhead"> & {
      inMemory?: boolean;
      onChange: () => void;
    },
  ) {
    this.inMemory = options.inMemory ?? false;
    if (options.watch) this.watcher = new Watcher(root, () => this.catchUpSoon());
  }

  /** Runs `read` on an up-to-date index. */
  use<T>(read: (index: BundleIndex) => T | Promise<T>): Promise<T> {
    return this.withRecovery(async () => {
      const turn = this.catchingUp.then(() => this.catchUp());
      this.catchingUp = turn.catch(() => {});
      await turn;
      return read(this.current().index);
    });
  }

  /** Indexes files that this process has just written. It does not wait for the first sweep. */
  async refresh(paths: string[]): Promise<void> {
    const files = paths.filter((path) => isConceptPath(path) && !path.startsWith("/."));
    for (const path of files) this.refreshing.add(path);
    try {
      await this.withRecovery(() => this.index(files));
    } catch (error) {
      for (const path of files) this.deferred.add(path);
      throw error;
    } finally {
      for (const path of files) this.refreshing.delete(path);
      if (this.watcher && this.deferred.size > 0) this.catchUpSoon();
    }
    this.options.onChange();
  }

  /** Closes the index, so that the next use sweeps every file again. Call it after many files have changed. */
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

  private current(): { file: CacheFile; index: BundleIndex } {
    if (this.closed) throw new Error("The bundle has been closed.");
    const rootAppeared = this.open && !this.open.hadRoot && statOf(this.root);
    if (rootAppeared || this.open?.file.isGone) this.reset();
    if (!this.open) {
      const version = `${BUNDLE_INDEX_VERSION}.${INDEX_VERSION}`;
      const hadRoot = statOf(this.root) !== undefined;
      const file = new CacheFile(this.root, "index", version, BundleIndex.create, this.inMemory);
      this.open = { file, index: new BundleIndex(file.db, this.options.meaning), hadRoot };
    }
    return this.open;
  }

  /** Starts over with a new index when this one is damaged, and with one in memory when it cannot be written. */
  private async withRecovery<T>(work: () => Promise<T>): Promise<T> {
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
    const released = [...this.deferred.difference(this.refreshing)];
    for (const path of released) this.deferred.delete(path);
    const changed = this.swept ? (this.watcher?.take() ?? []) : ["/"];
    const paths = [...changed, ...released];
    this.swept = false;
    const files = paths.flatMap((path) => {
      const stat = statOf(this.root + path);
      const isFolder = path === "/" || stat?.isDirectory() || this.watcher?.has(path);
      const isFile = isConceptPath(path) || stat?.isSymbolicLink() || opened.index.signature(path) !== undefined;
      return [...(isFolder ? this.sweep(path) : []), ...(isFile ? [path] : [])];
    });
    const { busy = [], free = [] } = Object.groupBy(files, (path) => (this.refreshing.has(path) ? "busy" : "free"));
    for (const path of busy) this.deferred.add(path);
    const bulk = free.length > BULK_FILES;
    if (bulk) opened.file.db.run(FOR_BULK);
    await this.index(free, new Set(paths));
    if (bulk && this.open === opened) opened.file.db.run(FOR_SERVING);
    if (this.open === opened) this.swept = true;
    else await this.catchUp();
  }

  /** The files under a folder that are not as the index has them. Only metadata is read. */
  private sweep(top: string): string[] {
    const known = this.current().index.signatures(top);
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
          const isCurrent = known.has(path) && known.get(path) === signatureOf(statIfAllowed(this.root + path));
          if (!isCurrent) changed.push(path);
          known.delete(path);
        }
      }
    }
    return [...changed, ...known.keys()];
  }

  /** Indexes changed files. An edit can keep size and times, so `reported` files are compared by hash too. */
  private async index(paths: string[], reported = new Set<string>()): Promise<void> {
    const needsIndexing = (path: string, stat: Stats | undefined): boolean => {
      const { index } = this.open ?? this.current();
      if (index.signature(path) !== signatureOf(stat)) return true;
      return reported.has(path) && !hasHash(this.root + path, index.entry(path)?.hash);
    };
    for await (const batch of inBatches(this.root, paths, needsIndexing, this.options.readAhead)) {
      const { file, index } = this.current();
      // Each file is looked at inside the transaction, so an older record never replaces another process's newer one.
      await file.write(() => {
        const records = batch.paths.flatMap((path, at) => {
          const stat = statIfAllowed(this.root + path);
          if (!needsIndexing(path, stat)) return [];
          const readAhead = batch.records[at];
          if (readAhead && readAhead.signature === signatureOf(stat)) return readAhead;
          return readForIndex(this.root, path, index.fullText.counter);
        });
        index.put(records);
      });
    }
  }
}

/** Whether a file's SHA-256 is `hash`. False when it cannot be read. */
function hasHash(file: string, hash: string | undefined): boolean {
  try {
    return hash !== undefined && sha256(readFileSync(file)) === hash;
  } catch {
    return false;
  }
}
