// Background work is a worker's turn that nobody waits for. It spends the user's quota, so it has a daily limit.

import { localDay } from "@librarian/base/day";
import { messageOf, UserError } from "@librarian/base/errors";
import { type StateFormat, StateStore } from "@librarian/base/state-store";
import { plural } from "@librarian/base/text";
import * as z from "zod";
import type { MemoryOptions } from "./options.ts";

/** How long background work pauses when a harness does not say when its plan's limit resets. */
const DEFAULT_PAUSE_MS = 3_600_000;

const schema = z.object({
  /** The local day that `turns` counts. */
  day: z.string(),
  turns: z.int().min(0),
  /** By backend, when its plan's limit resets. */
  pausedUntil: z.record(z.string(), z.iso.datetime()),
});
type Spending = z.infer<typeof schema>;

const FORMAT: StateFormat<Spending> = {
  name: "budget",
  version: 1,
  schema,
  empty: { day: "", turns: 0, pausedUntil: {} },
};

export interface Budget {
  /** Background turns taken today, by all processes. */
  used: number;
  limit: number;
  /** Why no background turn may start now, if none may. */
  paused?: string;
}

/** Background work may not start now. The message says why, and until when. */
export class PausedError extends UserError {}

/** Today's budget. It takes no lock and never throws: a record that cannot be read pauses background work. */
export function readBudget(options: MemoryOptions): Budget {
  try {
    return budgetOf(new StateStore(options.home, FORMAT).read(), options);
  } catch (error) {
    return { used: 0, limit: options.backgroundTurns, paused: `Background work is paused. ${messageOf(error)}` };
  }
}

/** Counts one background turn, or throws `PausedError`. Call it just before a worker is prompted. */
export async function spendBackgroundTurn(options: MemoryOptions): Promise<void> {
  await new StateStore(options.home, FORMAT).update((spending) => {
    const { used, paused } = budgetOf(spending, options);
    if (paused) throw new PausedError(paused);
    return { ...spending, day: localDay(options.kb.now()), turns: used + 1 };
  });
}

/** Pauses background work on this harness, in every process, until its plan's limit resets. */
export async function pauseUntilReset({ home, kb, harness }: MemoryOptions, resetsAt?: Date): Promise<void> {
  const now = kb.now();
  const until = resetsAt && resetsAt > now ? resetsAt : new Date(now.getTime() + DEFAULT_PAUSE_MS);
  await new StateStore(home, FORMAT).update((spending) => ({
    ...spending,
    pausedUntil: { ...spending.pausedUntil, [harness?.backend ?? ""]: until.toISOString() },
  }));
}

function budgetOf({ day, turns, pausedUntil }: Spending, options: MemoryOptions): Budget {
  const { kb, harness, backgroundTurns: limit } = options;
  const used = day === localDay(kb.now()) ? turns : 0;
  const until = new Date(pausedUntil[harness?.backend ?? ""] ?? 0);
  if (until > kb.now()) {
    const time = until.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    return { used, limit, paused: `Background work is paused until ${time}, when your plan's limit resets.` };
  }
  if (used < limit) return { used, limit };
  const why = limit === 0 ? "is off" : `has used today's ${plural(limit, "turn")}`;
  return { used, limit, paused: `Background work ${why} (LIBRARIAN_BACKGROUND_TURNS).` };
}
