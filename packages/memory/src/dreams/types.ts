import type { ProposalOutcome } from "@librarian/bundle/transfer";
import type { Step } from "@librarian/okf-mcp";
import type { Trace } from "../trace.ts";

/** In the order in which a dream takes them. */
export const SIGNAL_KINDS = ["inbox", "duplicate", "stale", "broken-link", "orphan", "oversized", "activity"] as const;
export type SignalKind = (typeof SIGNAL_KINDS)[number];

/** Something worth a worker's attention, found without a model. */
export interface Signal {
  kind: SignalKind;
  /** One sentence, for the worker and for the reviewer. */
  reason: string;
  paths: string[];
  /** Identifies the signal. It changes when the finding or one of its files does. */
  key: string;
}

/** A signal that dreams skip, because a person rejected or rolled back the proposal that answered it. */
export interface SilencedSignal extends Signal {
  proposalId: string;
}

/** A person's request that a worker redo a pending proposal. `digest` is that of the version which they saw. */
export interface SendBack {
  id: string;
  digest: string;
  /** The groups that hold these files are redone. The default is all. */
  paths?: string[];
  comment?: string;
}

/** How a worker's turn is followed and cancelled. */
export interface Watch {
  signal: AbortSignal;
  onStep: (step: Step) => void;
  onTrace: (trace: Trace) => void;
}

/** How far the run that is under way has come. */
export interface Progress {
  startedAt: string;
  steps: Step[];
}

/** A person's request for a proposal. */
export type Guidance =
  | { mode: "add"; content: string; suggestedPath?: string }
  | { mode: "update"; instruction: string }
  | { mode: "maintain"; focus?: string };

/** How a run ended. `ran` is whether it made a proposal; otherwise `reason` says why not. */
export interface Outcome extends ProposalOutcome {
  /** Set when the worker failed. */
  error?: string;
  /** The pending proposal that was in the way. */
  pendingId?: string;
  traceId?: string;
}

/** One check for something to dream about. */
export interface DreamRun {
  trigger: "scheduled" | "manual";
  startedAt: string;
  finishedAt: string;
  ran: boolean;
  editCount: number;
  reason?: string;
  summary?: string;
  proposalId?: string;
  traceId?: string;
  error?: string;
}

/** When dreams run. A bad setting leaves them off, and `configurationError` says why. */
export interface Schedule {
  enabled: boolean;
  interval: string;
  intervalMs: number | null;
  startDelay: string;
  startDelayMs: number | null;
  configurationError?: string;
}

export interface DreamStatus extends Schedule {
  running: boolean;
  /** What is running. */
  working?: "dream" | "revise" | Guidance["mode"];
  progress?: Progress;
  nextRunAt?: string;
  lastRun?: DreamRun;
  /** The newest of `pendingIds`. */
  pendingId?: string;
  /** The proposals that wait for a person, newest first. */
  pendingIds: string[];
  /** The one of them that is a dream. No other dream starts while it waits. */
  pendingDreamId?: string;
}
