import { messageOf } from "@librarian/base/errors";
import { PendingError } from "@librarian/bundle/proposals";
import type { Outcome } from "./types.ts";

/** The outcome for a proposal that is in the way. Any other error is thrown again. */
export function pendingOutcome(error: unknown): Outcome {
  if (!(error instanceof PendingError)) throw error;
  return failedOutcome(error);
}

export function failedOutcome(error: unknown): Outcome {
  if (error instanceof PendingError) return { ran: false, reason: error.message, pendingId: error.pending.id };
  return { ran: false, reason: `No proposal was made. ${messageOf(error)}`, error: messageOf(error) };
}
