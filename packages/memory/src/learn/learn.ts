import { localDay } from "@librarian/base/day";
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { Draft, type Edit, type KnowledgeBase, toConcept } from "@librarian/bundle";
import { listProposals, PendingError, pendingProposals, propose, readProposal } from "@librarian/bundle/proposals";
import { sharedTerms } from "@librarian/search";
import { readBudget } from "../budget.ts";
import { summaryOf, unchangedOutcome } from "../dreams/consolidate.ts";
import { heldPaths } from "../dreams/held.ts";
import type { DreamRun, Outcome, Watch } from "../dreams/types.ts";
import { fillTemplate, fitInPrompt, layoutOf } from "../prompt.ts";
import type { Memory } from "../types.ts";
import template from "./learn.md" with { type: "text" };
import { faultOf, quotationsIn } from "./quotations.ts";
import { LearningRecord } from "./record.ts";
import type { Excerpt, LearnOptions } from "./types.ts";

const DAYS_BACK = 30;
const MAX_EXCERPTS = 20;
const EXCERPTS_CHARS = 16_000;
const SCHEDULED_TURNS_A_DAY = 3;
/** How many of the latest declined proposals new excerpts are compared with. */
const COMPARED = 20;
/** An excerpt that shares this much of a declined quotation's terms says the same. */
const SAME_SHARE = 0.75;

/**
 * The excerpts that the next turn would be given, newest first, and how many more wait. Plain facts hold a lesson least
 * often, so they get the room that the others leave. It starts no worker.
 */
export async function nextExcerpts(memory: Memory, options: LearnOptions): Promise<{ batch: Excerpt[]; more: number }> {
  const { kb, harness } = memory;
  const clients: (string | undefined)[] = options.clients ?? [harness?.backend];
  const all = await options.excerptsSince(new Date(kb.now().getTime() - DAYS_BACK * 86_400_000).toISOString());
  const seen = new LearningRecord(memory).seen();
  const declined = await declinedQuotations(kb);
  // What a person says after declining a lesson is new.
  const wasDeclined = ({ text, at }: Excerpt): boolean =>
    declined.some((quotation) => at < quotation.declinedAt && sharedTerms(quotation.words, text) >= SAME_SHARE);
  const open = all.filter((one) => clients.includes(one.client) && !seen.has(one.key) && !wasDeclined(one));
  const factsLast = open.toSorted((a, b) => Number(a.kind === "fact") - Number(b.kind === "fact"));
  const batch = fitInPrompt(factsLast.slice(0, MAX_EXCERPTS), EXCERPTS_CHARS);
  return { batch, more: open.length - batch.length };
}

/** Gives the next excerpts to a worker, in one turn, and stores its lessons as one proposal. */
export async function learn(
  memory: Memory,
  options: LearnOptions,
  trigger: DreamRun["trigger"],
  watch: Watch,
): Promise<Outcome> {
  const waiting = pendingProposals(memory.kb.root).find(({ kind }) => kind === "learn");
  if (waiting) throw new PendingError(waiting);
  const record = new LearningRecord(memory);
  if (trigger === "scheduled" && record.cost().turnsToday >= SCHEDULED_TURNS_A_DAY) {
    return { ran: false, reason: `Learning has had today's ${SCHEDULED_TURNS_A_DAY} turns.` };
  }
  const { paused } = readBudget(memory);
  if (paused) return { ran: false, reason: paused };
  const { batch, more } = await nextExcerpts(memory, options);
  if (batch.length === 0) {
    const clients = (options.clients ?? [memory.harness?.backend]).join(" or ");
    return { ran: false, reason: `Nothing new in ${clients} conversations is worth a look, so no worker was started.` };
  }
  const outcome = await draftLessons(memory, batch, more, watch);
  await record.markSeen(batch.map(({ key }) => key));
  return outcome;
}

async function draftLessons(memory: Memory, batch: Excerpt[], more: number, watch: Watch): Promise<Outcome> {
  const { kb, actor } = memory;
  const record = new LearningRecord(memory);
  const draft = new Draft(kb, { access: "proposal" });
  const prompt = async (): Promise<string> => {
    await record.countTurn();
    const excerpts = batch.map(({ path, kind, project, at, text }) => {
      return { turn: path, kind, project, day: localDay(at), text };
    });
    return fillTemplate(template, { today: localDay(kb.now()), layout: layoutOf(await kb.inventory()), excerpts });
  };
  let warned = false;
  // One refusal lets the worker mend its lessons. Those that are still unsound are dropped below.
  const checkFinish = async (): Promise<void> => {
    const faults = draft.written.flatMap((one) => faultOf(one, kb.read(one.path)?.text ?? "", batch) ?? []);
    if (warned || faults.length === 0) return;
    warned = true;
    throw new UserError(`Not finished: ${faults.join("; ")}. Mend that, then finish again.`);
  };
  const instruction = `Learn from ${plural(batch.length, "moment")} of past conversations`;
  const run = { kind: "learn", input: instruction, draft, prompt, rules: { checkFinish }, background: true };
  const { turn, trace } = await memory.workers.run({ ...run, ...watch });
  await record.countUsage(turn.usage);

  const summary = summaryOf(turn.text);
  const change = await draft.close(actor, summary);
  const { edits, refusals } = soundLessons(kb, change.edits, batch);
  if (edits.length === 0 && refusals.length > 0) return { ran: false, reason: refusals.join(" "), traceId: trace.id };
  const proposal = await propose(kb, {
    kind: "learn",
    instruction,
    summary,
    reasons: [
      "Each lesson quotes the turn that it came from, and the quotation was checked against the transcript.",
      ...refusals,
      ...(more > 0 ? [`${plural(more, "more moment waits", "more moments wait")} for the next run.`] : []),
    ],
    traceId: trace.id,
    sessionId: turn.sessionId,
    edits,
  });
  return proposal ? { ran: true, proposal, traceId: trace.id } : unchangedOutcome(summary, trace.id);
}

/** The groups in which every edit is a sound lesson, and a sentence for each edit that is not. */
function soundLessons(kb: KnowledgeBase, drafted: Edit[], batch: Excerpt[]): { edits: Edit[]; refusals: string[] } {
  const held = heldPaths(kb.root);
  const faultOfEdit = ({ path, before, after }: Edit): string | undefined => {
    if (!after) return `${path} would be deleted`;
    if (held.has(path)) return `${path} is changed by another waiting proposal`;
    return faultOf(toConcept(path, after), before ? readText(before) : "", batch);
  };
  const checked = drafted.map((edit) => ({ group: edit.group, fault: faultOfEdit(edit) }));
  const unsound = checked.filter(({ fault }) => fault);
  return {
    edits: drafted.filter((edit) => !unsound.some(({ group }) => group === edit.group)),
    refusals: unsound.map(({ fault }) => `A lesson was refused: ${fault}.`),
  };
}

/** What the lessons that a person has rejected or rolled back quoted. */
async function declinedQuotations(kb: KnowledgeBase): Promise<{ words: string; declinedAt: string }[]> {
  const headers = await listProposals(kb);
  const declined = headers.filter(({ kind, status }) => kind === "learn" && /rejected|rolled_back/.test(status));
  const proposals = await Promise.all(declined.slice(0, COMPARED).map(({ id }) => readProposal(kb, id)));
  return proposals.flatMap(({ edits, updatedAt: declinedAt }) =>
    edits.flatMap(({ after }) => quotationsIn(after ?? "")).map((words) => ({ words, declinedAt })),
  );
}
