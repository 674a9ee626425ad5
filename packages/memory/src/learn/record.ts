import { localDay } from "@librarian/base/day";
import { type StateFormat, StateStore } from "@librarian/base/state-store";
import * as z from "zod";
import type { MemoryOptions } from "../options.ts";

const schema = z.object({
  /** The keys of the excerpts that a worker has seen. None is shown twice, so a rejected lesson does not return. */
  seen: z.array(z.string()),
  /** The local day that `turnsToday` counts. */
  day: z.string(),
  turnsToday: z.int(),
  turns: z.int(),
  tokens: z.number(),
  dollars: z.number(),
});

const FORMAT: StateFormat<z.infer<typeof schema>> = {
  name: "learning",
  version: 1,
  schema,
  empty: { seen: [], day: "", turnsToday: 0, turns: 0, tokens: 0, dollars: 0 },
};

/** What learning has cost in all. Tokens and dollars are as far as the harness reports them. */
export type LearningCost = Omit<z.infer<typeof schema>, "seen" | "day">;

/** What has been learned from, and at what cost. It holds no text. */
export class LearningRecord {
  private readonly store: StateStore<z.infer<typeof schema>>;

  constructor(private readonly options: MemoryOptions) {
    this.store = new StateStore(options.home, FORMAT);
  }

  seen(): Set<string> {
    return new Set(this.store.read().seen);
  }

  cost(): LearningCost {
    const { day, turnsToday, turns, tokens, dollars } = this.store.read();
    return { turnsToday: day === this.today ? turnsToday : 0, turns, tokens, dollars };
  }

  /** Call it before the worker is prompted, since a turn that fails costs too. */
  async countTurn(): Promise<void> {
    await this.store.update((stored) => ({
      ...stored,
      day: this.today,
      turnsToday: stored.day === this.today ? stored.turnsToday + 1 : 1,
      turns: stored.turns + 1,
    }));
  }

  async countUsage({ totalTokens = 0, cost = 0 }: { totalTokens?: number; cost?: number } = {}): Promise<void> {
    await this.store.update((stored) => ({
      ...stored,
      tokens: stored.tokens + totalTokens,
      dollars: stored.dollars + cost,
    }));
  }

  async markSeen(keys: string[]): Promise<void> {
    await this.store.update((stored) => ({ ...stored, seen: [...stored.seen, ...keys] }));
  }

  private get today(): string {
    return localDay(this.options.kb.now());
  }
}
