import { UserError } from "@librarian/base/errors";
import type { BundleIndex } from "../index/bundle-index.ts";
import { searchIndex } from "../index/search.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import type { Checkout, Concept, Entry, SearchQuery, SearchResults, Selection } from "../types.ts";
import { CONFIG_FILE } from "./config.ts";
import { asPersonal, asTeams, joinEntries, splitSelection } from "./presentation.ts";
import { searchBoth } from "./ranking.ts";
import { fromRepoPath, isRepoPath, toRepoPath } from "./repo-paths.ts";
import type { Team } from "./team.ts";

/** The `KnowledgeBase` of a checkout. */
export type TeamBase = KnowledgeBase & { team: Team };

interface Surroundings {
  checkout?: Checkout;
  /** Undefined when the checkout has no `librarian.toml`, or one with a `problem`. */
  repo?: TeamBase;
  problem?: string;
}

/**
 * All that a client can read from where it works: the personal bundle and, as `repo:/…`, the checkout's notes and docs.
 * It reads as one `KnowledgeBase` does. To write, use `personal` or `teamBase()`.
 */
export class CombinedNotes {
  readonly checkout?: Checkout;
  readonly repo?: TeamBase;
  /** Why the checkout's notes are left out, as a sentence for the caller. */
  readonly problem?: string;

  constructor(
    readonly personal: KnowledgeBase,
    { checkout, repo, problem }: Surroundings = {},
  ) {
    this.checkout = checkout;
    this.repo = repo;
    this.problem = problem && `The repository's notes are left out. ${problem}`;
  }

  /** The checkout's notes. Throws a `UserError` that says why when there are none. */
  teamBase(): TeamBase {
    if (this.repo) return this.repo;
    if (this.problem) throw new UserError(this.problem);
    const cause = this.checkout ? `This repository has no ${CONFIG_FILE}` : "This is not in a Git repository";
    throw new UserError(`${cause}, so there are no team notes here. A person can run \`librarian init\` in one.`);
  }

  /** The `KnowledgeBase` that holds a path, and the path as that names it. */
  locate(path: string): { kb: KnowledgeBase; path: string } {
    return isRepoPath(path) ? { kb: this.teamBase(), path: fromRepoPath(path) } : { kb: this.personal, path };
  }

  read(input: string): Concept | null {
    const { kb, path } = this.locate(input);
    const concept = kb.read(path);
    if (!concept || !this.repo) return concept;
    return kb.team ? asTeams(kb.team, concept) : asPersonal(concept);
  }

  readFile(input: string): Uint8Array | null {
    const { kb, path } = this.locate(input);
    return kb.readFile(path);
  }

  staleness(concept: Concept): string[] {
    const { kb, path } = this.locate(concept.path);
    return kb.staleness({ ...concept, path }, this.checkout);
  }

  async stale(): Promise<{ path: string; reasons: string[] }[]> {
    const teams = (await this.repo?.stale()) ?? [];
    const personal = await this.personal.stale(this.checkout);
    return [...personal, ...teams.map((note) => ({ ...note, path: toRepoPath(note.path) }))];
  }

  async find(selection: Selection = {}, newest?: number): Promise<Entry[]> {
    const { personal, repo } = this;
    if (!repo) return personal.find(selection, newest);
    const wanted = splitSelection(repo.team, selection);
    const own = wanted.personal ? await personal.find(wanted.personal, newest) : [];
    const teams = wanted.team ? await repo.find(wanted.team, newest) : [];
    return joinEntries(repo.team, own, teams, newest);
  }

  search(query: SearchQuery): Promise<SearchResults> {
    const repo = isRepoPath(query.folder ?? "") ? this.teamBase() : this.repo;
    return this.personal.withIndex(async (personal) => {
      if (!repo) return this.withStaleness(await searchIndex(personal, query), () => personal);
      return repo.withIndex(async (team) => {
        const results = await searchBoth({ personal, team }, repo.team, query);
        return this.withStaleness(results, (kb) => (kb.team ? team : personal));
      });
    });
  }

  /** Changes whenever any note or doc does. */
  async fingerprint(): Promise<string> {
    const personal = await this.personal.fingerprint();
    return this.repo ? `${personal} ${await this.repo.fingerprint()}` : personal;
  }

  private withStaleness(results: SearchResults, indexOf: (kb: KnowledgeBase) => BundleIndex): SearchResults {
    for (const hit of results.hits) {
      const { kb, path } = this.locate(hit.path);
      const citations = indexOf(kb).citations(path);
      hit.stale = kb.sources.staleReasons({ path, staleAfter: hit.staleAfter }, citations, kb.now(), this.checkout);
    }
    return results;
  }
}
