import { localDay } from "@librarian/base/day";
import { redact } from "@librarian/base/redact";
import { clip, oneLine } from "@librarian/base/text";
import { Draft, isInbox } from "@librarian/bundle";
import { propose } from "@librarian/bundle/proposals";
import { claimNotes } from "../filing/claims.ts";
import { noteForPrompt } from "../filing/inbox.ts";
import { removeFiledNotes } from "../filing/verify.ts";
import { fillTemplate, fitInPrompt, layoutOf } from "../prompt.ts";
import { conceptAt } from "../query/citations.ts";
import type { Memory } from "../types.ts";
import { type Declined, findRepeated } from "./declined.ts";
import template from "./prompts/dream.md" with { type: "text" };
import type { Outcome, Signal } from "./types.ts";

/** One turn of tidying: a dream, or a person's request for maintenance. */
export interface Consolidation {
  kind: "dream" | "maintain";
  batch: Signal[];
  /** Every current signal, so that a rejection can silence all those about the same files. */
  all: Signal[];
  focus?: string;
  declined?: Declined;
  /** Added to the reasons that the reviewer sees. */
  remarks?: string[];
}

/** Gives a batch of signals to a worker with a draft, and stores what it drafts as a proposal. */
export async function consolidate(memory: Memory, work: Consolidation): Promise<Outcome> {
  const { kb, actor } = memory;
  const { kind, focus, declined, remarks = [] } = work;
  const wanted = work.batch.flatMap((signal) => (signal.kind === "inbox" ? signal.paths : []));
  // The claim lasts until the proposal is stored, and from then on the proposal holds the notes.
  const { notes, release } = claimNotes(kb, wanted, wanted.length);
  try {
    const claimed = notes.map(({ path }) => path);
    const batch = work.batch.filter((signal) => signal.kind !== "inbox" || claimed.includes(signal.paths[0] ?? ""));
    if (batch.length === 0 && !focus) return { ran: false, reason: "Another run is filing the inbox." };
    const subjects = batch.flatMap(({ paths }) => paths).flatMap((path) => conceptAt(kb, path) ?? []);
    const basis = Object.fromEntries(subjects.map(({ path, hash }) => [path, hash]));

    const draft = new Draft(kb, { access: "proposal", notes: claimed });
    const offLimits = (declined?.proposals ?? []).map(({ summary, paths }) => ({ summary: clip(summary, 200), paths }));
    const prompt = async (): Promise<string> =>
      fillTemplate(template, {
        today: localDay(kb.now()),
        layout: layoutOf(await kb.inventory()),
        focus: focus ?? null,
        findings: batch.map((signal) => ({ kind: signal.kind, finding: signal.reason })),
        notes: fitInPrompt(
          notes.map((note) => noteForPrompt(note, draft, 1200)),
          7500,
        ),
        declined: fitInPrompt(offLimits, 1500),
      });
    const reasons = batch.map(({ reason }) => reason);
    const instruction = focus ?? (kind === "dream" ? "Consolidate the memory" : "Maintain the memory");
    const { turn, trace } = await memory.workers.run({
      kind,
      input: [instruction, ...reasons].join("\n"),
      draft,
      prompt,
    });

    const summary = summaryOf(turn.text);
    const filed = removeFiledNotes(notes, draft, turn.text);
    const change = await draft.close(actor, summary);
    const edits = change.edits.filter(({ path }) => !isInbox(path) || filed.has(path));
    const earlier = declined && findRepeated(edits, declined);
    if (earlier) {
      const reason = `The worker repeated the declined proposal ${earlier.id}, so its draft was dropped.`;
      return { ran: false, reason, traceId: trace.id };
    }
    const touched = new Set([...Object.keys(basis), ...edits.map(({ path }) => path)]);
    const proposal = await propose(kb, {
      kind,
      instruction,
      summary,
      reasons: [...reasons, ...remarks],
      signals: work.all.filter(({ paths }) => paths.every((path) => touched.has(path))).map(({ key }) => key),
      basis,
      traceId: trace.id,
      sessionId: turn.sessionId,
      edits,
    });
    return proposal ? { ran: true, proposal, traceId: trace.id } : unchangedOutcome(summary, trace.id);
  } finally {
    release();
  }
}

/** A worker's final reply, redacted and shortened for a proposal's summary. */
export function summaryOf(reply: string): string {
  return clip(redact(reply).text.trim(), 4000);
}

export function unchangedOutcome(summary: string, traceId: string): Outcome {
  return { ran: false, reason: `The worker changed nothing. It said: ${clip(oneLine(summary), 1000)}`, traceId };
}
