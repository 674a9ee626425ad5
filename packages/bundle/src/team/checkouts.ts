import { messageOf } from "@librarian/base/errors";
import { signatureOf } from "@librarian/base/files";
import { KnowledgeBase } from "../knowledge-base.ts";
import { statOf } from "../paths.ts";
import type { BundleOptions, Checkout } from "../types.ts";
import { pruneCheckouts, recordCheckout, stateRootOf } from "./checkout-state.ts";
import { CombinedNotes, type TeamBase } from "./combined-notes.ts";
import { CONFIG_FILE } from "./config.ts";
import { Team } from "./team.ts";

type Options = Pick<BundleOptions, "watch" | "meaning" | "now"> & {
  /** Librarian's home, which holds the state of every checkout. */
  home: string;
  /** The environment that Git runs in. */
  env: Record<string, string | undefined>;
};

/** Opens the notes of the checkouts that this process's clients work in, once each. */
export class Checkouts {
  private readonly open = new Map<string, { kb: TeamBase; signature: string }>();
  /** Those opened for an earlier `librarian.toml`. A call may still be using one. */
  private readonly replaced: TeamBase[] = [];

  constructor(
    private readonly personal: KnowledgeBase,
    private readonly options: Options,
  ) {}

  /** Looks at `librarian.toml` anew, since a pull or a change of branch may bring another. It never throws. */
  notesIn(checkout: Checkout | undefined): CombinedNotes {
    try {
      return new CombinedNotes(this.personal, { checkout, repo: checkout && this.baseOf(checkout) });
    } catch (error) {
      return new CombinedNotes(this.personal, { checkout, problem: messageOf(error) });
    }
  }

  async close(): Promise<void> {
    const current = [...this.open.values()].map(({ kb }) => kb);
    await Promise.all([...current, ...this.replaced].map((kb) => kb.close()));
  }

  private baseOf(checkout: Checkout): TeamBase | undefined {
    const { root } = checkout;
    const signature = `${signatureOf(statOf(`${root}/${CONFIG_FILE}`))} ${checkout.project}`;
    const known = this.open.get(root);
    if (known?.signature === signature) return known.kb;
    const team = Team.of(checkout);
    if (!team) return undefined;
    if (known && Bun.deepEquals([known.kb.team.config, known.kb.team.checkout], [team.config, checkout])) {
      known.signature = signature;
      return known.kb;
    }
    if (known) {
      // This ends its watching.
      known.kb.rescan();
      this.replaced.push(known.kb);
    }
    const { home, env, ...options } = this.options;
    try {
      recordCheckout(home, root);
      pruneCheckouts(home, this.personal.now());
    } catch {
      // A home that cannot be written keeps no state, and the notes can still be read.
    }
    const git = { autocommit: false, env };
    const kb = new KnowledgeBase({ ...options, root, team, stateRoot: stateRootOf(home, root), git }) as TeamBase;
    this.open.set(root, { kb, signature });
    return kb;
  }
}
