import type { Memory } from "../types.ts";
import { batchOf } from "./batch.ts";
import type { Declined } from "./declined.ts";
import { withoutHeld } from "./held.ts";
import type { SignalFinder } from "./signals.ts";
import type { DreamRun, Outcome, Signal, SilencedSignal } from "./types.ts";

export const NO_EXPIRY_MS = 100 * 365 * 86_400_000;

/** What earlier dreams did with the signals that remain. It is only cached: if it is lost, they are tried again. */
interface DreamHistory {
  /** The keys of signals that a worker saw and left as they were, and of those that a worker failed on. */
  left: string[];
  failed: string[];
  /** The top of the log when activity was last looked at. */
  logMark: string;
}

interface Plan {
  all: Signal[];
  /** The signals that this dream may take, in the order in which it should. */
  open: Signal[];
  silenced: SilencedSignal[];
  /** The signals that it takes. */
  batch: Signal[];
  past: DreamHistory;
  /** The top of the log now. */
  logMark: string;
}

/** Chooses the signals for a dream, from what earlier dreams did with them. */
export class Planner {
  constructor(
    private readonly memory: Memory,
    private readonly signals: SignalFinder,
    private readonly declined: Declined,
    /** Whether recent activity is a signal. */
    private readonly insights: boolean,
  ) {}

  async plan(trigger: DreamRun["trigger"]): Promise<Plan> {
    const { kb, cache } = this.memory;
    const past = cache.get<DreamHistory>("dream", "past", NO_EXPIRY_MS) ?? { left: [], failed: [], logMark: "" };
    const { signals: all, logMark } = await this.signals.find(this.insights ? past.logMark : undefined);
    const silenced = await this.declined.silencedAmong(all);
    const declined = new Set(silenced.map(({ key }) => key));
    // Untried signals go first, then those tried longest ago. Only a manual dream retries those that a worker left
    // alone.
    const tried = new Map([...past.failed, ...past.left].map((key, i) => [key, i + 1]));
    const skipped = new Set(trigger === "scheduled" ? past.left : []);
    const open = all
      .filter(({ key }) => !declined.has(key) && !skipped.has(key))
      .sort((a, b) => (tried.get(a.key) ?? 0) - (tried.get(b.key) ?? 0));
    return { all, open, silenced, batch: batchOf(withoutHeld(kb.root, open)), past, logMark };
  }

  /** Keeps what came of a plan's batch, for the next plan. */
  async record({ all, batch, past, logMark }: Plan, outcome: Outcome): Promise<void> {
    const taken = batch.map(({ key }) => key);
    const current = new Set(all.map(({ key }) => key));
    const kept = (keys: string[]): string[] => keys.filter((key) => current.has(key) && !taken.includes(key));
    const answered = outcome.traceId !== undefined;
    await this.memory.cache.set("dream", "past", {
      left: [...kept(past.left), ...(answered && !outcome.ran ? taken : [])],
      failed: [...kept(past.failed), ...(outcome.error ? taken : [])],
      logMark: answered && batch.some(({ kind }) => kind === "activity") ? logMark : past.logMark,
    } satisfies DreamHistory);
  }
}
