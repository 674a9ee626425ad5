import type { Stats } from "node:fs";
import { isConceptPath, STATE, statOf } from "../paths.ts";
import { createStateRoot } from "../state.ts";
import type { BundleOptions, FileProblem } from "../types.ts";
import { BundleIndex } from "./bundle-index.ts";
import { CacheFile, isDamaged, isUnwritable } from "./cache-file.ts";
import { inBatches } from "./disk/batches.ts";
import { isIndexed, Scanner } from "./disk/scanner.ts";
import { identityOf, Watcher } from "./disk/watcher.ts";
import { type FileRecord, statIfAllowed } from "./file-record.ts";
import { indexingLock } from "./indexing-lock.ts";
import { INDEX_FILE_VERSION } from "./schema.ts";
import { changedFolders } from "./unindexed.ts";

const DEBOUNCE_MS = 100;
const BULK_FILES = 500;
/** With no watches, a read sweeps again once this many times the last sweep's length has passed, and a second. */
const PAUSE_PER_SWEEP = 60;
/** SQLite's small page cache and frequent checkpoints suit a server, but not the writing of a whole index. */
const FOR_BULK = "PRAGMA cache_size = -128000; PRAGMA wal_autocheckpoint = 30000";
const FOR_SERVING =
  "PRAGMA cache_size = -2000; PRAGMA wal_autocheckpoint = 1000; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory";

type OpenIndex = { file: CacheFile; index: BundleIndex; rootId?: string; awaitsState: boolean };

/**
 * Keeps the index in step with the files: one sweep at first use, then only what the watcher reports. Processes that
 * share the index take turns, so a change is indexed once.
 */
export class Indexer {
  private open?: OpenIndex;
  /** Only the first opening may create `.librarian/`. If it is missing later, someone is removing or cloning the bundle. */
  private hasOpened = false;
  private swept = false;
  private nextSweepAt = 0;
  private inMemory: boolean;
  private closed = false;
  private catchingUp: Promise<unknown> = Promise.resolve();
  /** Files that `refresh` is indexing. Their commit is not acknowledged yet, so no read need wait for them. */
  private readonly refreshing = new Set<string>();
  /** Files to check again: those skipped while `refresh` was indexing them, and those that it failed to index. */
  private readonly deferred = new Set<string>();
  private timer?: Timer;
  private readonly watcher?: Watcher;
  private readonly stateRoot: string;
  private readonly scanner: Scanner;

  constructor(
    private readonly root: string,
    private readonly options: Pick<
      BundleOptions,
      "watch" | "exclude" | "meaning" | "readAhead" | "team" | "stateRoot"
    > & {
      inMemory?: boolean;
      onChange: () => void;
    },
  ) {
    this.inMemory = options.inMemory ?? false;
    this.stateRoot = options.stateRoot ?? root;
    if (options.watch) this.watcher = new Watcher(root, () => this.catchUpSoon());
    this.scanner = new Scanner(root, options, this.watcher);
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

  /** What status should say of the watching itself. */
  problems(): FileProblem[] {
    if (!this.watcher?.hasFailed) return [];
    const message =
      "The system has no file watches left, so an edit made by hand can take a while to show. Leave large folders " +
      "out with LIBRARIAN_EXCLUDE, or on Linux raise fs.inotify.max_user_watches. Then restart Librarian.";
    return [{ path: "/", severity: "warning", line: 1, message }];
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

  private current(): OpenIndex {
    if (this.closed) throw new Error("The bundle has been closed.");
    if (this.isOutdated()) this.reset();
    if (!this.open) {
      const rootId = identityOf(this.root);
      if (this.options.stateRoot) createStateRoot(this.stateRoot);
      const awaitsState = (this.hasOpened || !rootId) && !statOf(this.stateRoot + STATE);
      const file = new CacheFile(
        this.stateRoot,
        "index",
        INDEX_FILE_VERSION,
        BundleIndex.create,
        this.inMemory || awaitsState,
      );
      this.open = { file, index: new BundleIndex(file.db, this.options.meaning), rootId, awaitsState };
      this.hasOpened = true;
    }
    return this.open;
  }

  /** Whether the open index has been deleted, is that of another folder, or can move from memory to the disk. */
  private isOutdated(): boolean {
    if (!this.open) return false;
    const { file, rootId, awaitsState } = this.open;
    return (
      file.isGone || rootId !== identityOf(this.root) || (awaitsState && statOf(this.stateRoot + STATE) !== undefined)
    );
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
      this.catchUpUnasked().catch(() => {});
    }, DEBOUNCE_MS).unref();
  }

  private async catchUpUnasked(): Promise<void> {
    // A new index file would get in the way of whoever is removing the bundle, so that waits for a request.
    if (this.open && !this.isOutdated()) await this.use(() => {});
    this.options.onChange();
  }

  private async catchUp(): Promise<void> {
    const opened = this.current();
    const sweepIsDue = !this.swept || Boolean(this.watcher?.hasFailed && performance.now() > this.nextSweepAt);
    if (!sweepIsDue && !this.watcher?.hasChanges && this.deferred.isSubsetOf(this.refreshing)) return;
    {
      using _lock = await indexingLock(opened.file);
      if (this.current() === opened) await this.indexChanges(opened, sweepIsDue);
    }
    if (this.open === opened) this.swept = true;
    else await this.catchUp();
  }

  /** The paths that the watcher reports. Where it has lost track, another process's later sweep saves one here. */
  private takeChanges(index: BundleIndex): string[] {
    if (!this.watcher) return [];
    const paths = this.watcher.take();
    const sweptAt = paths[0] === "/" ? index.sweptAt() : 0;
    if (sweptAt <= this.watcher.lastEventAt || sweptAt > Date.now()) return paths;
    this.scanner.forgetGitIgnores();
    return this.watcher.unwatchedFolders();
  }

  private async indexChanges(opened: OpenIndex, sweepIsDue: boolean): Promise<void> {
    const startedAt = Date.now();
    const released = [...this.deferred.difference(this.refreshing)];
    for (const path of released) this.deferred.delete(path);
    const paths = [...(sweepIsDue ? ["/"] : this.takeChanges(opened.index)), ...released];
    this.swept = false;
    const files = paths.flatMap((path) => {
      const stat = statOf(this.root + path);
      const isFolder = path === "/" || stat?.isDirectory() || this.watcher?.has(path);
      const isFile = isIndexed(path) || stat?.isSymbolicLink() || opened.index.signature(path) !== undefined;
      return [...(isFolder ? this.sweep(path) : []), ...(isFile ? [path] : [])];
    });
    const { busy = [], free = [] } = Object.groupBy(files, (path) => (this.refreshing.has(path) ? "busy" : "free"));
    for (const path of busy) this.deferred.add(path);
    const bulk = free.length > BULK_FILES;
    if (bulk) opened.file.db.run(FOR_BULK);
    await this.index(free, new Set(paths));
    if (this.open !== opened) return;
    if (bulk) await this.endBulk(opened, free.length);
    // A first sweep with no news is not recorded, so that a start writes nothing.
    const hasNews = (): boolean => !sweepIsDue || free.length > 0 || changedFolders(this.root, opened.index).length > 0;
    if (paths.includes("/") && busy.length === 0 && hasNews()) {
      await opened.file.write(() => opened.index.recordSweep(startedAt));
    }
  }

  private async endBulk({ file, index }: OpenIndex, files: number): Promise<void> {
    const isMostlyNew = !index.holdsMoreThan(2 * files);
    if (isMostlyNew) await file.write(() => index.fullText.compact());
    file.db.run(FOR_SERVING);
  }

  /** The changed files under a folder. How long they take to find sets the pause before the next sweep. */
  private sweep(top: string): string[] {
    const started = performance.now();
    const changed = this.scanner.changedUnder(this.current().index, top);
    const ended = performance.now();
    this.nextSweepAt = ended + Math.max(1000, (ended - started) * PAUSE_PER_SWEEP);
    return changed;
  }

  /** Indexes changed files. Those that were `reported` are compared by hash too. */
  private async index(paths: string[], reported = new Set<string>()): Promise<void> {
    const needsIndexing = (path: string, stat: Stats | undefined): boolean =>
      this.scanner.differs((this.open ?? this.current()).index, path, stat, reported.has(path));
    for await (const batch of inBatches(this.root, paths, needsIndexing, this.options.readAhead)) {
      const { file, index } = this.current();
      // Each file is looked at inside the transaction, so an older record never replaces another process's newer one.
      await file.write(() => {
        const records = batch.paths.flatMap((path, at): FileRecord | FileRecord[] => {
          const stat = statIfAllowed(this.root + path);
          if (!needsIndexing(path, stat)) return [];
          return this.scanner.record(index, path, stat, batch.records[at]);
        });
        index.put(records);
      });
    }
  }
}
