import { Database } from "bun:sqlite";
import { existsSync, realpathSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import type { Frequencies } from "@librarian/search";
import { loadConcept } from "./concept.ts";
import { Exclusions } from "./exclusions.ts";
import { clearForeignState, isCacheMadeHere } from "./foreign-state.ts";
import { BundleIndex } from "./index/bundle-index.ts";
import { INDEX_FILE_VERSION } from "./index/schema.ts";
import { searchIndex } from "./index/search.ts";
import { locateConcept, STATE, statOf } from "./paths.ts";
import { citationsOf, Sources } from "./sources.ts";
import { withDocFields } from "./team/docs.ts";
import type { Team } from "./team/team.ts";
import type { BundleOptions, Checkout, Concept, ConceptHit, Entry, SearchQuery, Selection } from "./types.ts";

/** How long a read waits for a process that has locked the index. */
const BUSY_MS = 100;

type Options = Pick<BundleOptions, "root" | "stateRoot" | "team" | "exclude" | "meaning">;

export function indexFileOf(stateRoot: string): string {
  return `${stateRoot}${STATE}/cache/index-${INDEX_FILE_VERSION}.sqlite`;
}

/**
 * A bundle as its index last saw it, for a process that must answer at once. It neither sweeps nor builds the index,
 * so what `find` and `search` return may be out of date: `read` each concept before showing anything of it.
 */
export class ReadOnlyBundle {
  readonly index: BundleIndex;
  private readonly exclusions: Exclusions;
  private readonly sources: Sources;
  private readonly team?: Team;

  /** Undefined when the bundle or its index is missing. Throws when the index is locked or damaged. */
  static open(options: Options): ReadOnlyBundle | undefined {
    if (!existsSync(options.root)) return undefined;
    const root = realpathSync.native(options.root);
    const { stateRoot = root } = options;
    clearForeignState(stateRoot);
    const file = indexFileOf(stateRoot);
    if (!isCacheMadeHere(stateRoot) || !statOf(file)?.isFile()) return undefined;
    return new ReadOnlyBundle(root, new Database(file, { readonly: true }), options);
  }

  private constructor(
    readonly root: string,
    private readonly db: Database,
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
}
