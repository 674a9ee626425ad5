// Marking a concept as outdated, or as still true. Neither needs a worker, and neither writes `verified`.

import { UserError } from "@librarian/base/errors";
import { type Concept, Draft, markDeprecated, markStillTrue } from "@librarian/bundle";
import type { Memory } from "../types.ts";
import { type WriteReply, writeReply } from "./reply.ts";

export type Mark = "confirm" | "deprecate";

/** Who asks. Only a person may mark a concept that is pinned or that a person has reviewed. */
export interface Caller {
  byPerson?: boolean;
  /** The project that the caller works in. An agent's pin holds only there. */
  workingProject?: string;
}

export function callerDraft({ kb, notes }: Memory, { workingProject = "" }: Caller): Draft {
  return new Draft(kb, { access: "caller", project: workingProject, reads: notes });
}

/** Makes one mark as a change of its own. `reason` goes to the log. */
export function markConcept(
  memory: Memory,
  { mark, path, reason, ...caller }: Caller & { mark: Mark; path: string; reason?: string },
): Promise<WriteReply> {
  return memory.kb.locked(async (commit) => {
    const draft = callerDraft(memory, caller);
    const summary = reason || (mark === "confirm" ? "Confirmed" : "Deprecated");
    const text = (mark === "confirm" ? confirm : deprecate)(draft, path, summary, caller);
    const change = await draft.close(memory.actor, summary);
    if (change.edits.length === 0) return writeReply(text, { state: "filed", files: [], redacted: [], warnings: [] });
    const { id, files, warnings } = await commit(change, { merge: true });
    const outcome = { files, changeId: id, redacted: [], warnings: [...warnings, ...draft.warnings] };
    return writeReply(`${text} Change ${id}.`, { state: "filed", ...outcome });
  });
}

/** Deprecates a concept in a draft, and returns a sentence that says so. Throws a `UserError` if the caller may not. */
export function deprecate(draft: Draft, path: string, summary: string, caller: Caller): string {
  const concept = existing(draft, path);
  if (concept.status === "deprecated") return `${concept.path} is already deprecated.`;
  checkCaller(draft, concept, "deprecate", caller);
  markDeprecated(draft, concept, summary);
  return `Deprecated ${concept.path}.`;
}

function confirm(draft: Draft, path: string, summary: string, caller: Caller): string {
  const concept = existing(draft, path);
  if (draft.staleness(concept).length === 0) return `${concept.path} is not marked as stale, so nothing changed.`;
  checkCaller(draft, concept, "confirm", caller);
  markStillTrue(draft, concept, summary);
  return `Confirmed ${concept.path}: it is no longer marked as stale.`;
}

/** Any edit ends a review and suspends a person's pin, so even `confirm` would demote such a concept. */
function checkCaller(draft: Draft, { path, pin, trust }: Concept, mark: Mark, { byPerson }: Caller): void {
  if (!pin && trust !== "human-reviewed") return;
  if (!byPerson) {
    throw new UserError(
      `${path} is ${pin ? "pinned" : "human-reviewed"}, so it is unchanged. A person can run: librarian update --path ${path} --${mark}`,
    );
  }
  if (trust === "human-reviewed") draft.warnings.add(`This ends the review of ${path}.`);
}

function existing(draft: Draft, path: string): Concept {
  const concept = draft.peek(path);
  if (!concept) throw new UserError(`There is no concept ${path}. Search for it first.`, "not-found");
  return concept;
}
