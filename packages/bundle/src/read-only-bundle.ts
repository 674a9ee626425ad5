import { Database } from "bun:sqlite";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { listOf } from "@librarian/okf";
import type { Frequencies } from "@librarian/search";
import { loadConcept } from "./concept.ts";
import { Exclusions } from "./exclusions.ts";
import { clearForeignState, isCacheMadeHere } from "./foreign-state.ts";
import { BundleIndex } from "./index/bundle-index.ts";
import { GitIgnores } from "./index/disk/git-ignores.ts";
import { INDEX_FILE_VERSION } from "./index/schema.ts";
import { searchIndex } from "./index/search.ts";
import { findUnindexed, type Unindexed } from "./index/unindexed.ts";
import { linkTarget, resolveLink } from "./links.ts";
import { isPlaybookOrBook, locateConcept, STATE, statOf } from "./paths.ts";
import { citationsOf, Sources } from "./sources.ts";
import { withDocFields } from "./team/docs.ts";
import type { Team } from "./team/team.ts";
import type { BundleOptions, Checkout, Concept, ConceptHit, Entry, SearchQuery, Selection } from "./types.ts";

/** How long a read waits for a process that has locked the index. */
const BUSY_MS = 100;
/** In a bundle of up to this many concepts, there is time to compare every file with the index. */
const SMALL_BUNDLE = 500;
/** Of the files that the index has missed, this many of the newest are read, and none that is larger than this. */
const UNINDEXED = { newest: 30, bytes: 100_000 };
/** How long all of those files are searched for pins. */
const PIN_SEARCH_MS = 1000;
const REPLACES_FIELD = /\breplaces["']?\s*:/;
const PIN_FIELD = /\bpinned["']?\s*:/;

type Options = Pick<BundleOptions, "root" | "stateRoot" | "team" | "exclude" | "meaning">;

export function indexFileOf(stateRoot: string): string {
  return `${stateRoot}${STATE}/cache/index-${INDEX_FILE_VERSION}.sqlite`;
}

/**
 * A bundle as its index last saw it, for a process that must answer at once. It neither sweeps nor builds the index,
 * so what `find` and `search` return may be out of date: `read` each concept before showing anything of it.
 * `unindexed` has the notes that they miss.
 */
export class ReadOnlyBundle {
  readonly index: BundleIndex;
  private readonly exclusions: Exclusions;
  private readonly sources: Sources;
  private readonly team?: Team;
  private missed?: Unindexed;
  private newestMissed?: Concept[];

  /** Undefined when the bundle is missing. Throws when the index is locked or damaged. A missing index reads as empty. */
  static open(options: Options): ReadOnlyBundle | undefined {
    if (!existsSync(options.root)) return undefined;
    const root = realpathSync.native(options.root);
    const { stateRoot = root } = options;
    clearForeignState(stateRoot);
    const file = indexFileOf(stateRoot);
    if (isCacheMadeHere(stateRoot) && statOf(file)?.isFile()) {
      return new ReadOnlyBundle(root, new Database(file, { readonly: true }), true, options);
    }
    const empty = new Database(":memory:");
    BundleIndex.create(empty);
    return new ReadOnlyBundle(root, empty, false, { ...options, meaning: undefined });
  }

  private constructor(
    readonly root: string,
    private readonly db: Database,
    readonly hasIndex: boolean,
    { exclude, meaning, team }: Options,
  ) {
    db.run(`PRAGMA busy_timeout = ${BUSY_MS}`);
    this.index = new BundleIndex(db, meaning);
    this.exclusions = new Exclusions(exclude, team);
    this.team = team;
    this.sources = new Sources(root, team?.checkout, team !== undefined);
  }

  /** A concept as it is on disk now. Null when it is gone, left out or unreadable. */
  read(path: string): Concept | null {
    try {
      const concept = loadConcept(this.root, this.exclusions.check(locateConcept(this.root, path)));
      return concept && this.team ? withDocFields(this.team, concept) : concept;
    } catch (error) {
      if (error instanceof UserError) return null;
      throw error;
    }
  }

  /** The concepts of a selection, by path; or its `newest` few. */
  find(selection: Selection, newest?: number): Entry[] {
    return this.index.find(selection, newest);
  }

  /** Hits, with `stale` left empty: ask `staleness` about those that are shown. */
  async search(query: SearchQuery): Promise<ConceptHit[]> {
    const { hits } = await searchIndex(this.index, query);
    return hits;
  }

  /** The newest of the notes that have come or changed since the index saw them, as by hand or by a pull. */
  unindexed(): Concept[] {
    this.newestMissed ??= this.readNotes(this.missedFiles().slice(0, UNINDEXED.newest));
    return this.newestMissed;
  }

  /** The pinned ones among all such notes. */
  unindexedPins(): Concept[] {
    const deadline = performance.now() + PIN_SEARCH_MS;
    const mayBePinned = (path: string): boolean => performance.now() < deadline && this.holds(path, PIN_FIELD);
    return this.readNotes(this.missedFiles().filter(mayBePinned)).filter(({ pin }) => pin);
  }

  /** Whether the index is missing, or was found to be behind the disk. */
  get isSweepDue(): boolean {
    return !this.hasIndex || Boolean(this.missed?.isSweepDue);
  }

  /** The concepts that list this one in `replaces`. */
  replacing(path: string): Concept[] {
    const linking = new Set(this.index.links(path).flatMap(({ from }) => (from === path ? [] : [from])));
    const listsIt = ({ path: from, frontmatter }: Concept): boolean =>
      listOf(frontmatter.replaces).some((old) => {
        const wiki = /^\[\[([^|#\]]+)/.exec(String(old))?.[1];
        const link = linkTarget({ kind: wiki ? "wiki" : "field", target: wiki ?? String(old) }, from);
        return link && resolveLink(link, from, this.index.linkTable.namesakes(link.target)) === path;
      });
    const indexed = [...linking]
      .filter((from) => this.holds(from, REPLACES_FIELD))
      .flatMap((from) => this.read(from) ?? []);
    const concepts = [...indexed, ...this.unindexed().filter((note) => note.path !== path)];
    return concepts.filter(listsIt);
  }

  frequencies(terms: string[]): Frequencies {
    return this.index.fullText.frequencies(terms);
  }

  /** Why a concept may be out of date. */
  staleness(concept: Concept, checkout?: Checkout): string[] {
    return this.sources.staleReasons(concept, citationsOf(concept.frontmatter), new Date(), checkout);
  }

  close(): void {
    this.db.close();
  }

  /** Whether a file's text matches, which is quicker to tell than to parse it. False when it cannot be read. */
  private holds(path: string, pattern: RegExp): boolean {
    try {
      return pattern.test(readText(readFileSync(this.root + path)));
    } catch {
      return false;
    }
  }

  private missedFiles(): string[] {
    if (!this.missed) {
      // A checkout's folders are many, however few its notes.
      const everyFile = !this.team && !this.index.holdsMoreThan(SMALL_BUNDLE);
      this.missed = findUnindexed(this.root, this.index, this.exclusions, everyFile);
    }
    return this.missed.files.flatMap(({ path, size }) => (size <= UNINDEXED.bytes ? [path] : []));
  }

  /** Leaves out playbooks and books, and marks what Git ignores as the index would. */
  private readNotes(paths: string[]): Concept[] {
    const gitIgnores = new GitIgnores(this.root);
    return paths
      .flatMap((path) => this.read(path) ?? [])
      .filter(({ types }) => !isPlaybookOrBook(types))
      .map((note) => (!note.type && gitIgnores.has(note.path) ? { ...note, ignored: true } : note));
  }
}
