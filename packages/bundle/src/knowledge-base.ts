import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type Disk, realDisk } from "@librarian/base/disk";
import { UserError } from "@librarian/base/errors";
import { readBytes } from "@librarian/base/files";
import { lock, tryLock } from "@librarian/base/lock";
import { instant, type LogEntry } from "@librarian/okf";
import { writeChange } from "./changes/commit.ts";
import { type ChangeRecord, changeHeaders, changeIds, readRecord } from "./changes/history.ts";
import { findChanges } from "./changes/history-index.ts";
import { newestEntries } from "./changes/log-file.ts";
import { loadEdit } from "./changes/payloads.ts";
import { hasUnfinishedCommit, recoverCommit } from "./changes/transaction.ts";
import { loadConcept } from "./concept.ts";
import { Exclusions } from "./exclusions.ts";
import { clearForeignState } from "./foreign-state.ts";
import type { Git } from "./git/git.ts";
import { ignoredByGit, isInRepository } from "./git/ignored.ts";
import type { BundleIndex } from "./index/bundle-index.ts";
import { ReservedFileChecks } from "./index/reserved-files.ts";
import { searchIndex } from "./index/search.ts";
import { writeOverview } from "./overview.ts";
import { isInbox, locate, locateConcept, STATE } from "./paths.ts";
import { type Citation, citationsOf, type Sources } from "./sources.ts";
import { stateFolder } from "./state.ts";
import { AfterWrite } from "./store/after-write.ts";
import { type Folder, openFolder, realPath } from "./store/folder.ts";
import { explainWriteError } from "./store/write-errors.ts";
import { acrossDisks } from "./team/across-disks.ts";
import { withDocFields } from "./team/docs.ts";
import type { Team } from "./team/team.ts";
import { checkSharable } from "./team/write-rules.ts";
import type {
  BundleOptions,
  Change,
  ChangeHeader,
  Checkout,
  Commit,
  CommitOptions,
  Committed,
  Concept,
  Content,
  Entry,
  FileProblem,
  GraphLink,
  Inventory,
  SearchQuery,
  SearchResults,
  Selection,
} from "./types.ts";

/** One bundle: reads from its files, answers from its index, and the only way to write it. */
export class KnowledgeBase {
  readonly exclusions: Exclusions;
  /** Set when this is a checkout's notes and docs rather than a bundle. */
  readonly team?: Team;
  readonly home?: string;
  readonly now: () => Date;
  private readonly disk: Disk;
  private folder: Folder;
  /** How many writes and reads of the index are under way. They end in the folder that they began in. */
  private running = 0;
  private readonly reservedFiles = new ReservedFileChecks();
  private readonly listeners = new Set<() => void>();
  private writers: Promise<unknown> = Promise.resolve();
  private readonly afterWrite = new AfterWrite(() => this.now());

  /** Creates no file: the index is opened by the first call that needs it. */
  constructor(private readonly options: BundleOptions) {
    this.exclusions = new Exclusions(options.exclude, options.team);
    this.team = options.team;
    this.home = options.home;
    this.now = options.now ?? (() => new Date());
    this.disk = options.disk ?? (options.stateRoot ? acrossDisks(realDisk) : realDisk);
    this.folder = openFolder(realPath(resolve(options.root)), options, () => this.notify());
  }

  /** The bundle's real path. It changes when a symbolic link to the bundle is pointed elsewhere. */
  get root(): string {
    return this.folder.root;
  }

  /** The folder that holds `.librarian/`. */
  get stateRoot(): string {
    return this.folder.stateRoot;
  }

  get git(): Git {
    return this.folder.git;
  }

  get sources(): Sources {
    return this.folder.sources;
  }

  /** A concept as it is on disk now, or null. The `.md` may be left out. */
  read(path: string): Concept | null {
    this.followRoot();
    const concept = loadConcept(this.root, this.exclusions.check(locateConcept(this.root, path)));
    return concept && this.team ? withDocFields(this.team, concept) : concept;
  }

  /** The bytes of any file in the bundle, or null. */
  readFile(path: string): Uint8Array | null {
    this.followRoot();
    return readBytes(this.root + this.exclusions.check(locate(this.root, path)));
  }

  /** The newest entries of `log.md`. */
  log(limit = 200): LogEntry[] {
    return newestEntries(this.readFile("/log.md") ?? new Uint8Array(), limit);
  }

  /** Runs `read` on the index, once that is up to date and any interrupted commit is settled. */
  withIndex<T>(read: (index: BundleIndex) => T | Promise<T>): Promise<T> {
    return this.inOneFolder(async () => {
      await this.recoverInterruptedCommit();
      return this.folder.indexer.use(read);
    });
  }

  /** The concepts of a selection, by path; or its `newest` few. */
  find(selection: Selection = {}, newest?: number): Promise<Entry[]> {
    return this.withIndex((index) => index.find(selection, newest));
  }

  search(query: SearchQuery): Promise<SearchResults> {
    return this.withIndex((index) =>
      searchIndex(index, query, (entry) => this.staleReasons(entry, index.citations(entry.path))),
    );
  }

  /** All links between concepts, or those out of and into one. */
  links(path?: string): Promise<GraphLink[]> {
    return this.withIndex((index) => index.links(path));
  }

  /** Changes whenever any concept does. */
  fingerprint(): Promise<string> {
    return this.withIndex((index) => index.fingerprint());
  }

  async inventory(): Promise<Inventory> {
    const inventory = await this.withIndex((index) => index.inventory());
    return { ...inventory, problems: [...this.folder.indexer.problems(), ...inventory.problems] };
  }

  /** The inventory's problems, and those of a bundle's `index.md` and `log.md` files. */
  async problems(): Promise<FileProblem[]> {
    const inventory = await this.inventory();
    return this.team ? inventory.problems : this.reservedFiles.allProblems(this.root, inventory);
  }

  /** Why a concept may be out of date: it is past `stale_after`, or a source has changed. `repo:` means `checkout`. */
  staleness(concept: Concept, checkout?: Checkout): string[] {
    return this.staleReasons(concept, citationsOf(concept.frontmatter), checkout);
  }

  /** Every concept that may be out of date, except those already deprecated. */
  stale(checkout?: Checkout): Promise<{ path: string; reasons: string[] }[]> {
    return this.withIndex((index) => {
      const changed = index
        .citations()
        .filter((citation) => this.sources.staleReason(citation, citation.path, checkout));
      const paths = new Set([...index.expired(instant(this.now())), ...changed.map(({ path }) => path)]);
      return [...paths]
        .sort()
        .flatMap((path) => index.entry(path) ?? [])
        .filter((entry) => entry.status !== "deprecated")
        .map((entry) => ({
          path: entry.path,
          reasons: this.staleReasons(entry, index.citations(entry.path), checkout),
        }));
    });
  }

  /** The typed concepts that Git ignores, and that other clones therefore never get. */
  ignoredByGit(): Promise<string[]> {
    return this.withIndex(async (index) => {
      if (!isInRepository(this.root)) return [];
      const ignored = await ignoredByGit(this.git, this.root, index.paths("/"));
      return ignored.filter((path) => !isInbox(path) && index.entry(path)?.type);
    });
  }

  /** Committed changes, newest first: all, or those that touch one path. `before` is the last id of the page before. */
  history({ path, limit = 50, before }: { path?: string; limit?: number; before?: string } = {}): ChangeHeader[] {
    const { root, stateRoot } = this;
    if (path) return [...findChanges(stateRoot, locateConcept(root, path), before).take(limit)];
    const ids = changeIds(stateRoot).filter((id) => before === undefined || id < before);
    return [...changeHeaders(stateRoot, ids).take(limit)];
  }

  /** One committed change with its bytes. */
  change(id: string): ChangeRecord<Uint8Array> {
    const record = readRecord(this.stateRoot, id);
    return { ...record, edits: record.edits.map(loadEdit) };
  }

  /** Writes a change whole or not at all. Throws `ConflictError` when a file is not as its `before` says. */
  commit(change: Change, options?: CommitOptions): Promise<Committed> {
    return this.locked((commit) => commit(change, options));
  }

  /** Runs `work` while no other writer, in any process, can run. Inside it, write through `commit` only. */
  locked<T>(work: (commit: Commit) => T | Promise<T>): Promise<T> {
    const underLock = async (): Promise<T> => {
      const release = await lock(`${stateFolder(this.stateRoot)}/lock`);
      try {
        if (hasUnfinishedCommit(this.stateRoot))
          await this.folder.indexer.refresh(recoverCommit(this.folder, this.disk));
        return await work((change, options) => this.write(change, options ?? {}));
      } finally {
        release();
      }
    };
    const turn = this.writers.then(() => this.inOneFolder(underLock));
    this.writers = turn.catch(() => {});
    return turn.catch((error) => {
      throw explainWriteError(error, this.root);
    });
  }

  /** Recovers from a commit whose process died. When it cannot do so now, it returns why. */
  async recoverInterruptedCommit(): Promise<string | undefined> {
    clearForeignState(this.stateRoot);
    if (!hasUnfinishedCommit(this.stateRoot)) return undefined;
    let paths: string[];
    try {
      const release = tryLock(`${this.stateRoot}${STATE}/lock`);
      if (!release) return undefined;
      try {
        paths = recoverCommit(this.folder, this.disk);
      } finally {
        release();
      }
    } catch (error) {
      if (error instanceof UserError) return error.message;
      return "A commit was interrupted. The next process that can write the bundle settles it.";
    }
    await this.folder.indexer.refresh(paths);
    return undefined;
  }

  /** Calls `listener` after the bundle's files may have changed. Returns a function that removes it. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Sweeps the bundle again at the next read, as after Git has changed it. */
  rescan(): void {
    this.folder.indexer.reset();
  }

  /** Saves an overview for the next server's `instructions`. */
  saveOverview(): Promise<void> {
    return this.withIndex((index) => writeOverview(this.root, index, (path) => this.read(path)));
  }

  /** Waits for writes under way, then closes the index and the watcher. */
  async close(): Promise<void> {
    await this.writers;
    await this.folder.autocommit?.idle();
    this.folder.indexer.close();
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }

  /** Moves to the folder that the bundle's path now leads to, unless work is under way in the old one. */
  private followRoot(): void {
    if (this.running > 0 || !existsSync(this.options.root)) return;
    const root = realpathSync.native(this.options.root);
    if (root === this.root) return;
    this.folder.indexer.close();
    this.folder = openFolder(root, this.options, () => this.notify());
  }

  private async inOneFolder<T>(work: () => Promise<T>): Promise<T> {
    this.followRoot();
    this.running++;
    try {
      return await work();
    } finally {
      this.running--;
    }
  }

  private async write(change: Change<Content>, options: CommitOptions): Promise<Committed> {
    for (const { path } of change.edits) this.exclusions.check(locate(this.root, path));
    if (this.team) await this.checkTeamChange(this.team, change);
    const { header, paths } = writeChange(
      { ...this.folder, keepsLog: !this.team },
      this.disk,
      this.now(),
      change,
      options,
    );
    const warnings = await this.afterWrite.run(this.folder, change, header, paths);
    return { ...header, warnings };
  }

  private async checkTeamChange(team: Team, { edits, undoes }: Change<Content>): Promise<void> {
    for (const { path } of edits) team.checkWritable(locate(this.root, path));
    if (undoes) return;
    await this.folder.indexer.use(({ linkTable }) =>
      checkSharable(team, edits.map(loadEdit), (name) => linkTable.aliased(name)),
    );
  }

  private staleReasons(entry: Entry, citations: Citation[], checkout?: Checkout): string[] {
    return this.sources.staleReasons(entry, citations, this.now(), checkout);
  }
}
