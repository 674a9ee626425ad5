/** The stored format of a proposal, which is also what the HTTP routes send. This file imports nothing. */

/** `pending` becomes one of the next four, and `applied` may become `rolled_back`. The rest are final. */
export const PROPOSAL_STATUSES = ["pending", "applied", "rejected", "conflicted", "failed", "rolled_back"] as const;
export type ProposalStatus = (typeof PROPOSAL_STATUSES)[number];

export type ProposalKind = "dream" | "add" | "update" | "maintain" | "import" | "compact" | "learn";

/** One file's versions. `null` is absent. Hashes are SHA-256 of the bytes, in hex. */
export interface ProposalEdit {
  path: string;
  action: "create" | "update" | "delete";
  /** Set when a version is not UTF-8 text. It then applies to every version. */
  encoding?: "base64";
  /** Why this file changes. */
  summary?: string;
  /** The path that this file had before a move. */
  movedFrom?: string;
  /** Edits with the same group are applied together or not at all. So are all those without one. */
  group?: string;
  /** The three texts are null here, and the versions are the payloads that the hashes name. No route sends this. */
  inPayloads?: true;
  before: string | null;
  after: string | null;
  /** What approval wrote, which is always `after`. */
  applied: string | null;
  beforeHash: string | null;
  afterHash: string | null;
  appliedHash: string | null;
}

/** A proposal without its files' text. */
export interface ProposalHeader {
  id: string;
  status: ProposalStatus;
  kind: ProposalKind;
  createdAt: string;
  updatedAt: string;
  /** What was asked. */
  instruction: string;
  /** What its maker says that it does. */
  summary: string;
  /** Why it was made, and what a reviewer should know. */
  reasons: string[];
  /** The files that it changes, sorted. */
  paths: string[];
  /** A hash over every edit's path, hashes and group. */
  digest?: string;
  /** On each part of a proposal that was applied in part: the id that the whole had. */
  partOf?: string;
  /** The proposal that took over the groups which were not applied. */
  restId?: string;
  /** The ids of the proposals that were pending when it was made. */
  waiting?: string[];
  /** The keys of the signals that a dream answered. Rejecting the proposal silences them. */
  signals?: string[];
  /** The hashes of the files that those signals were about. */
  basis?: Record<string, string>;
  traceId?: string;
  sessionId?: string;
  /** Why it is `conflicted` or `failed`. */
  error?: string;
}

/** A stored change that waits for a person, or that a person has resolved. */
export interface Proposal extends ProposalHeader {
  edits: ProposalEdit[];
  /** The `index.md` files that approval changed, so that a rollback restores them exactly. */
  indexes?: ProposalEdit[];
}
