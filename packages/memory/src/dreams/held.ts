// A file that a waiting proposal changes is held: no other proposal is drafted for its signals.
import { PendingError, pendingProposals } from "@librarian/bundle/proposals";
import type { Signal } from "./types.ts";

/** The paths that waiting proposals change. No new proposal may share one. */
export function heldPaths(root: string): Set<string> {
  return new Set(pendingProposals(root).flatMap(({ paths }) => paths));
}

/** The signals that are about no file of a waiting proposal. */
export function withoutHeld(root: string, signals: Signal[]): Signal[] {
  const held = heldPaths(root);
  return signals.filter(({ paths }) => !paths.some((path) => held.has(path)));
}

/** Throws `PendingError` when a waiting proposal changes a file of one of these signals. */
export function refuseIfHeld(root: string, signals: Signal[]): void {
  const wanted = new Set(signals.flatMap(({ paths }) => paths));
  for (const proposal of pendingProposals(root)) {
    const shared = proposal.paths.find((path) => wanted.has(path));
    if (shared) throw new PendingError(proposal, shared);
  }
}
