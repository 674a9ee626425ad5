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
/** A turn ends after 60 model requests, and a person has to read the result. */
const CALLS = 45;
/** The reasons' share of the prompt, in characters. */
const CHARACTERS = 6000;

/** One dream's worth of signals, taken from each kind in turn so that none keeps the others waiting. */
export function batchOf(signals: Signal[]): Signal[] {
  const byKind = Map.groupBy(signals, ({ kind }) => kind);
  const taken = new Set<Signal>();
  let [calls, characters] = [CALLS, CHARACTERS];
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
