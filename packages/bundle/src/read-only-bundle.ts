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
import type { BundleOptions, Concept, ConceptHit, Entry, SearchQuery, Selection } from "./types.ts";

/** How long a read waits for a process that has locked the index. */
const BUSY_MS = 100;

export function indexFileOf(root: string): string {
  return `${root}${STATE}/cache/index-${INDEX_FILE_VERSION}.sqlite`;
}

/**
 * A bundle as its index last saw it, for a process that must answer at once. It neither sweeps nor builds the index,
 * so what `find` and `search` return may be out of date: `read` each concept before showing anything of it.
 */
export class ReadOnlyBundle {
  private readonly index: BundleIndex;
  private readonly exclusions: Exclusions;
  private readonly sources: Sources;

  /** Undefined when the bundle or its index is missing. Throws when the index is locked or damaged. */
  static open(options: Pick<BundleOptions, "root" | "exclude" | "meaning">): ReadOnlyBundle | undefined {
    if (!existsSync(options.root)) return undefined;
    const root = realpathSync.native(options.root);
    clearForeignState(root);
    const file = indexFileOf(root);
    if (!isCacheMadeHere(root) || !statOf(file)?.isFile()) return undefined;
    return new ReadOnlyBundle(root, new Database(file, { readonly: true }), options);
  }

  private constructor(
    readonly root: string,
    private readonly db: Database,
    { exclude, meaning }: Pick<BundleOptions, "exclude" | "meaning">,
  ) {
    db.run(`PRAGMA busy_timeout = ${BUSY_MS}`);
    this.index = new BundleIndex(db, meaning);
    this.exclusions = new Exclusions(exclude);
    this.sources = new Sources(root);
  }

  /** A concept as it is on disk now. Null when it is gone, left out or unreadable. */
  read(path: string): Concept | null {
    try {
      return loadConcept(this.root, this.exclusions.check(locateConcept(this.root, path)));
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
    const { hits } = await searchIndex(this.index, query, () => []);
    return hits;
  }

  frequencies(terms: string[]): Frequencies {
    return this.index.fullText.frequencies(terms);
  }

  /** Why a concept may be out of date. */
  staleness(concept: Concept): string[] {
    return this.sources.staleReasons(concept, citationsOf(concept.frontmatter), new Date());
  }

  close(): void {
    this.db.close();
  }
}
