import { localDay } from "@librarian/base/day";
import { UserError } from "@librarian/base/errors";
import { forModel } from "@librarian/base/model-text";
import { clip, oneLine } from "@librarian/base/text";
import { Draft, diffOf, type Edit, isInbox } from "@librarian/bundle";
import {
  changedPaths,
  groupsHolding,
  loadProposedEdit,
  loadUnchanged,
  reviseProposal,
} from "@librarian/bundle/proposals";
import { quote } from "@librarian/harness";
import { FilingGuard } from "../filing/guard/guard.ts";
import { fillTemplate, fitInPrompt, layoutOf } from "../prompt.ts";
import { conceptAt } from "../query/citations.ts";
import type { Memory } from "../types.ts";
import { summaryOf, unchangedOutcome } from "./consolidate.ts";
import template from "./prompts/revise.md" with { type: "text" };
import type { Outcome, SendBack, Watch } from "./types.ts";

/** The prompt's share for the edits that were sent back, in characters. */
const EDITS_CHARS = 13_000;
const MIN_DIFF_CHARS = 200;

/**
 * Checks a request to send a proposal back, and returns the work of revising the named groups, and those whose files
 * have changed since. The other groups stay. Until the worker succeeds, the proposal stays too.
 */
export async function planRevision(
  memory: Memory,
  { id, digest, paths, comment }: SendBack,
  remarks: string[],
): Promise<(watch: Watch) => Promise<Outcome>> {
  const { kb, actor } = memory;
  const proposal = await kb.locked(() => loadUnchanged(kb, id, digest));
  if (proposal.kind === "import" || proposal.kind === "compact") {
    throw new UserError("No worker made this proposal, so none can revise it. Reject it and make it again.");
  }
  if (proposal.kind === "learn") {
    throw new UserError(
      "No worker sees a conversation's excerpt twice. Edit the lesson's text yourself, or reject it.",
    );
  }
  const changed = changedPaths(kb.root, proposal);
  if (!comment && changed.length === 0) throw new UserError("comment is empty. Say what the worker should change.");
  const groups = groupsHolding(proposal, [...(paths ?? proposal.paths), ...changed]);
  if (groups.size === 0) throw new UserError("`paths` is empty. Name a file, or leave it out to send them all back.");
  const edits = proposal.edits.map((edit) => loadProposedEdit(kb.root, edit));
  // A worker can neither take a deletion back nor build on a file that has changed, so those groups start afresh.
  const deleted = edits.filter(({ after, group }) => !after && groups.has(group)).map(({ path }) => path);
  const afresh = groupsHolding(proposal, [...changed, ...deleted]);
  const { redone = [], kept = [] } = Object.groupBy(edits, ({ group }) => (afresh.has(group) ? "redone" : "kept"));
  const described = describeEdits(
    redone,
    kept.filter(({ group }) => groups.has(group)),
    changed,
  );

  const prompt = async (): Promise<string> =>
    fillTemplate(template, {
      today: localDay(kb.now()),
      layout: layoutOf(await kb.inventory()),
      proposal: { asked: clip(proposal.instruction, 2000), summary: clip(proposal.summary, 1500) },
      ...described,
      comment: comment ?? null,
    });
  return async (watch) => {
    // The proposal holds these notes, so no other run can claim them.
    const notes = redone.flatMap(({ path }) => (isInbox(path) && conceptAt(kb, path)) || []);
    const draft = new Draft(kb, { access: "proposal" });
    draft.resume(kept);
    // The prompt shows each note, in the edit that deleted it.
    for (const note of notes) draft.markRead(note, "whole");
    const rules = new FilingGuard(draft, notes, "tidying");
    const input = comment ?? "Redo the edits of files that have changed";
    const { turn, trace } = await memory.workers.run({ kind: "revise", input, draft, prompt, rules, ...watch });
    const summary = summaryOf(turn.text);
    const settled = await rules.settle(turn.text);
    const wrote = trace.steps.some(({ write, error }) => write && !error);
    if (!wrote && !settled.some(({ filed }) => filed)) return unchangedOutcome(summary, trace.id);

    const change = await draft.close(actor, summary);
    const revised = await reviseProposal(kb, id, {
      digest,
      summary,
      reasons: [comment ? `Sent back: ${clip(oneLine(comment), 2000)}` : "Redone after its files changed.", ...remarks],
      traceId: trace.id,
      sessionId: turn.sessionId,
      edits: change.edits,
    });
    return revised ? { ran: true, proposal: revised, traceId: trace.id } : unchangedOutcome(summary, trace.id);
  };
}

/** The diffs for the prompt. Those to redo are all that the worker has of them, so they are never cut short. */
function describeEdits(redone: Edit[], drafted: Edit[], changed: string[]): Record<"redone" | "drafted", object[]> {
  const whole = redone.map((edit) => ({
    path: edit.path,
    ...(changed.includes(edit.path) && { changed_since: true }),
    ...(edit.after || isInbox(edit.path) ? { diff: diffOf(edit) } : { deleted: true }),
    ...(edit.movedFrom && { moved_from: edit.movedFrom }),
  }));
  const left = EDITS_CHARS - quote(whole).length;
  if (left < 0) {
    const limit = EDITS_CHARS.toLocaleString("en");
    throw new UserError(`The edits to redo pass ${limit} characters. Send fewer back, or reject them and ask again.`);
  }
  const share = Math.max(MIN_DIFF_CHARS, Math.floor(left / 2 / drafted.length));
  const clipped = drafted.map((edit) => ({ path: edit.path, diff: clip(forModel(diffOf(edit)), share) }));
  return { redone: whole, drafted: fitInPrompt(clipped, left) };
}
