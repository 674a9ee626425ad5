import { UserError } from "@librarian/base/errors";
import { clip, oneLine } from "@librarian/base/text";
import { loadHeader, loadWaiting, proposalIds } from "./file.ts";
import type { ProposalHeader, ProposalKind } from "./types.ts";

/** A proposal that waits is in the way of a new one. `path` is a file that both change. */
export class PendingError extends UserError {
  constructor(
    readonly pending: ProposalHeader,
    path?: string,
  ) {
    const name = `Proposal ${pending.id} (${clip(oneLine(pending.summary), 120)})`;
    const clash = path ? `, and also changes ${path}` : "";
    super(`${name} is waiting for review${clash}. Apply or reject it in the web UI first.`, "conflict");
  }
}

/**
 * The proposals that wait for a person, newest first. No two share a path. Each stored proposal names those that were
 * waiting when it was made, and none becomes pending again, so the older ones need not be read.
 */
export function pendingProposals(root: string): ProposalHeader[] {
  const ids = proposalIds(root);
  const candidates: string[] = [];
  for (const id of ids) {
    candidates.push(id);
    const waiting = loadWaiting(root, id);
    if (!waiting) continue;
    candidates.push(...ids.filter((older) => older < id && waiting.includes(older)));
    break;
  }
  return candidates.map((id) => loadHeader(root, id)).filter(({ status }) => status === "pending");
}

/** The waiting proposal that changes `path`. Without a path, the newest that waits. */
export function pendingProposal(root: string, path?: string): ProposalHeader | undefined {
  return pendingProposals(root).find(({ paths }) => path === undefined || paths.includes(path));
}

/** Throws `PendingError` for a second dream, and for a proposal that shares a path with one that waits. */
export function checkRoomBeside(pending: ProposalHeader[], kind: ProposalKind, paths: string[]): void {
  const wanted = new Set(paths.map((path) => path.normalize()));
  for (const other of pending) {
    if (kind === "dream" && other.kind === "dream") throw new PendingError(other);
    const shared = other.paths.find((path) => wanted.has(path.normalize()));
    if (shared) throw new PendingError(other, shared);
  }
}
