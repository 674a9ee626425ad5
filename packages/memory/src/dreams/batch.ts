import { quote } from "@librarian/harness";
import { SIGNAL_KINDS, type Signal, type SignalKind } from "./types.ts";

/** The most of each kind in one dream, and about how many tool calls one takes. */
const LIMITS: Record<SignalKind, { most: number; calls: number }> = {
  inbox: { most: 5, calls: 3 },
  duplicate: { most: 5, calls: 5 },
  stale: { most: 5, calls: 3 },
  "broken-link": { most: 8, calls: 3 },
  orphan: { most: 8, calls: 3 },
  oversized: { most: 3, calls: 6 },
  activity: { most: 1, calls: 8 },
};
/** The tool calls that a batch may need. It stays under the 60 model requests of a turn, and keeps the review short. */
const MAX_CALLS = 45;
/** The reasons' share of the prompt, in characters. */
const MAX_CHARACTERS = 6000;

/** The signals for one dream, taken from each kind in turn so that every kind gets a share. */
export function batchOf(signals: Signal[]): Signal[] {
  const byKind = Map.groupBy(signals, ({ kind }) => kind);
  const taken = new Set<Signal>();
  let calls = MAX_CALLS;
  let characters = MAX_CHARACTERS;
  for (let round = 0; SIGNAL_KINDS.some((kind) => round < LIMITS[kind].most); round++) {
    for (const kind of SIGNAL_KINDS.filter((kind) => round < LIMITS[kind].most)) {
      const signal = byKind.get(kind)?.[round];
      const size = signal ? quote([signal.kind, signal.reason]).length + 20 : 0;
      if (!signal || LIMITS[kind].calls > calls || size > characters) continue;
      taken.add(signal);
      calls -= LIMITS[kind].calls;
      characters -= size;
    }
  }
  return signals.filter((signal) => taken.has(signal)).sort((a, b) => rank(a) - rank(b));
}

function rank({ kind }: Signal): number {
  return SIGNAL_KINDS.indexOf(kind);
}
