import type { Frequencies } from "@librarian/search";
import { ReadOnlyBundle } from "../read-only-bundle.ts";
import type { BundleOptions, Checkout, Concept, ConceptHit, Entry, SearchQuery, Selection } from "../types.ts";
import { stateRootOf } from "./checkout-state.ts";
import { asTeams, joinEntries, splitSelection } from "./presentation.ts";
import { searchBoth } from "./ranking.ts";
import { fromRepoPath, isRepoPath } from "./repo-paths.ts";
import { Team } from "./team.ts";
import { isTrusted } from "./trust.ts";

/** Why a checkout's notes are left out. `unindexed` means that their index is locked or damaged. */
export type LeftOut = "untrusted" | "invalid" | "unindexed";

type Options = Pick<BundleOptions, "root" | "exclude" | "meaning"> & { home: string; checkout?: Checkout };
type Opened = { repo?: { team: Team; bundle: ReadOnlyBundle }; leftOut?: LeftOut };

/**
 * What hooks may give a conversation: the personal bundle and, once a person trusts the clone, its notes and docs.
 * It reads as one `ReadOnlyBundle` does.
 */
export class ReadOnlyNotes {
  readonly root: string;
  readonly leftOut?: LeftOut;
  private readonly repo: Opened["repo"];

  /** Undefined when the personal bundle is missing. Throws when its index is locked or damaged. */
  static open(options: Options): ReadOnlyNotes | undefined {
    const personal = ReadOnlyBundle.open(options);
    return personal && new ReadOnlyNotes(personal, options.checkout, openCheckout(options));
  }

  private constructor(
    private readonly personal: ReadOnlyBundle,
    private readonly checkout: Checkout | undefined,
    { repo, leftOut }: Opened,
  ) {
    this.root = personal.root;
    this.repo = repo;
    this.leftOut = leftOut;
  }

  read(path: string): Concept | null {
    if (!this.repo || !isRepoPath(path)) return this.personal.read(path);
    const concept = this.repo.bundle.read(fromRepoPath(path));
    return concept && asTeams(this.repo.team, concept);
  }

  find(selection: Selection, newest?: number): Entry[] {
    if (!this.repo) return this.personal.find(selection, newest);
    const wanted = splitSelection(this.repo.team, selection);
    const own = wanted.personal ? this.personal.find(wanted.personal, newest) : [];
    const teams = wanted.team ? this.repo.bundle.find(wanted.team, newest) : [];
    return joinEntries(this.repo.team, own, teams, newest);
  }

  async search(query: SearchQuery): Promise<ConceptHit[]> {
    if (!this.repo) return this.personal.search(query);
    const { hits } = await searchBoth(
      { personal: this.personal.index, team: this.repo.bundle.index },
      this.repo.team,
      query,
    );
    return hits;
  }

  /** Whether the personal bundle has an index. */
  get hasIndex(): boolean {
    return this.personal.hasIndex;
  }

  get isSweepDue(): boolean {
    return this.personal.isSweepDue || this.leftOut === "unindexed" || Boolean(this.repo?.bundle.isSweepDue);
  }

  unindexed(): Concept[] {
    return [...this.personal.unindexed(), ...this.ofTeam((bundle) => bundle.unindexed())];
  }

  unindexedPins(): Concept[] {
    return [...this.personal.unindexedPins(), ...this.ofTeam((bundle) => bundle.unindexedPins())];
  }

  replacing(path: string): Concept[] {
    return isRepoPath(path)
      ? this.ofTeam((bundle) => bundle.replacing(fromRepoPath(path)))
      : this.personal.replacing(path);
  }

  frequencies(terms: string[]): Frequencies {
    const own = this.personal.frequencies(terms);
    if (!this.repo) return own;
    const { passages, holding } = this.repo.bundle.frequencies(terms);
    return { passages: own.passages + passages, holding: own.holding.map((count, at) => count + (holding[at] ?? 0)) };
  }

  staleness(concept: Concept): string[] {
    if (!isRepoPath(concept.path)) return this.personal.staleness(concept, this.checkout);
    return this.repo?.bundle.staleness({ ...concept, path: fromRepoPath(concept.path) }) ?? [];
  }

  close(): void {
    this.personal.close();
    this.repo?.bundle.close();
  }

  private ofTeam(select: (bundle: ReadOnlyBundle) => Concept[]): Concept[] {
    const { repo } = this;
    return repo ? select(repo.bundle).map((concept) => asTeams(repo.team, concept)) : [];
  }
}

/** Never throws: whatever is wrong with a checkout, the personal notes are still given. */
function openCheckout({ checkout, home, meaning }: Options): Opened {
  let team: Team | undefined;
  try {
    team = checkout && Team.of(checkout);
  } catch {
    return { leftOut: "invalid" };
  }
  if (!team) return {};
  try {
    if (!isTrusted(home, team.checkout)) return { leftOut: "untrusted" };
    const { root } = team.checkout;
    const bundle = ReadOnlyBundle.open({ root, stateRoot: stateRootOf(home, root), team, meaning });
    return { repo: bundle && { team, bundle } };
  } catch {
    return { leftOut: "unindexed" };
  }
}
