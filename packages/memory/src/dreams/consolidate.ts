import { localDay } from "@librarian/base/day";
import { readText } from "@librarian/base/encoding";
import { redact } from "@librarian/base/secrets/redact";
import { clip, oneLine } from "@librarian/base/text";
import { Draft, type Edit, linkedNames, linkName } from "@librarian/bundle";
import { type Proposal, propose } from "@librarian/bundle/proposals";
import { claimNotes } from "../filing/claims.ts";
import { FilingGuard } from "../filing/guard/guard.ts";
import { noteForPrompt } from "../filing/inbox.ts";
import { fillTemplate, fitInPrompt, layoutOf } from "../prompt.ts";
import { conceptAt } from "../query/citations.ts";
import type { Memory } from "../types.ts";
import { findRepeated } from "./declined.ts";
import { heldPaths } from "./held.ts";
import template from "./prompts/dream.md" with { type: "text" };
import type { Outcome, Signal, Watch } from "./types.ts";

const HELD_REMARK = "Some of the worker's edits were left out, since another waiting proposal changes their files.";

/** One turn of tidying: a dream, or a person's request for maintenance. */
export interface Consolidation {
  kind: "dream" | "maintain";
  batch: Signal[];
  focus?: string;
  /** The proposals that it must not repeat. */
  declined?: Proposal[];
  /** Added to the reasons that the reviewer sees. */
  remarks?: string[];
  /** Nobody asked for this turn, so it counts against the budget. */
  background?: boolean;
}

/** Gives a batch of signals to a worker with a draft, and stores what it drafts as a proposal. */
export async function consolidate(memory: Memory, work: Consolidation, watch: Watch): Promise<Outcome> {
  const { kb, actor } = memory;
  const { kind, focus, declined = [], remarks = [] } = work;
  const wanted = work.batch.flatMap((signal) => (signal.kind === "inbox" ? signal.paths : []));
  // The claim lasts until the proposal is stored, and from then on the proposal holds the notes.
  const { notes, release } = claimNotes(kb, wanted, wanted.length);
  try {
    const claimed = notes.map(({ path }) => path);
    const batch = work.batch.filter((signal) => signal.kind !== "inbox" || claimed.includes(signal.paths[0] ?? ""));
    if (batch.length === 0 && !focus) return { ran: false, reason: "Another run is filing the inbox." };
    const subjects = batch.flatMap(({ paths }) => paths).flatMap((path) => conceptAt(kb, path) ?? []);
    const basis = Object.fromEntries(subjects.map(({ path, hash }) => [path, hash]));

    const draft = new Draft(kb, { access: "proposal" });
    const guard = new FilingGuard(draft, notes, "tidying");
    const offLimits = declined.map(({ summary, paths }) => ({ summary: clip(summary, 200), paths }));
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
      rules: guard,
      background: work.background,
      ...watch,
    });

    const summary = summaryOf(turn.text);
    await guard.settle(turn.text);
    const { edits: drafted } = await draft.close(actor, summary);
    const edits = withoutHeldGroups(kb.root, drafted);
    if (edits.length === 0 && drafted.length > 0) {
      const reason =
        "Each of the worker's edits depends on a file that a waiting proposal changes. Resolve that first.";
      return { ran: false, reason, traceId: trace.id };
    }
    const leftOut = edits.length < drafted.length ? [HELD_REMARK] : [];
    const earlier = findRepeated(edits, declined);
    if (earlier) {
      const reason = `The worker repeated the declined proposal ${earlier.id}, so its draft was dropped.`;
      return { ran: false, reason, traceId: trace.id };
    }
    const proposal = await propose(kb, {
      kind,
      instruction,
      summary,
      reasons: [...reasons, ...remarks, ...leftOut],
      signals: signalsAnswered(batch, edits).map(({ key }) => key),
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

function withoutHeldGroups(root: string, edits: Edit[]): Edit[] {
  const held = heldPaths(root);
  const heldGroups = new Set(edits.filter(({ path }) => held.has(path)).map(({ group }) => group));
  return edits.filter(({ group }) => !heldGroups.has(group));
}

/** The signals whose files the edits change, and the orphans that they link to. */
function signalsAnswered(batch: Signal[], edits: Edit[]): Signal[] {
  const edited = new Set(edits.map(({ path }) => path));
  const linked = new Set(edits.flatMap(({ path, after }) => (after ? [...linkedNames(readText(after), path)] : [])));
  return batch.filter(({ kind, paths }) =>
    paths.some((path) => edited.has(path) || (kind === "orphan" && linked.has(linkName(path)))),
  );
}

/** A worker's final reply, redacted and shortened for a proposal's summary. */
export function summaryOf(reply: string): string {
  return clip(redact(reply).text.trim(), 4000);
}

export function unchangedOutcome(summary: string, traceId: string): Outcome {
  return { ran: false, reason: `The worker changed nothing. It said: ${clip(oneLine(summary), 1000)}`, traceId };
}
