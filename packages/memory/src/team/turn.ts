// A worker's turn on a team's notes. Its draft is on the checkout alone, so it can see no personal note.

import { localDay } from "@librarian/base/day";
import { UserError } from "@librarian/base/errors";
import type { Job } from "@librarian/base/jobs";
import { forModel } from "@librarian/base/model-text";
import { clip } from "@librarian/base/text";
import { type Committed, type Concept, Draft, toConcept } from "@librarian/bundle";
import { carryOver } from "../filing/guard/carry-over.ts";
import { type Holder, judge } from "../filing/guard/verdict.ts";
import { isRemoval } from "../filing/removals.ts";
import { roomIn, showLikeliest } from "../likeliest.ts";
import { fillTemplate } from "../prompt.ts";
import { citationsIn, conceptAt } from "../query/citations.ts";
import template from "./team.md" with { type: "text" };
import type { TeamMemory } from "./team-memory.ts";

export interface TeamTask {
  /** The caller's words. For an addition, the plain concept that holds them already. */
  note: Concept;
  /** The concept that a correction is for. */
  corrects?: Concept;
  /** The change that saved the plain concept. */
  follows?: string;
}

export interface TeamOutcome {
  summary: string;
  traceId: string;
  /** Undefined when the worker changed nothing. */
  change?: Committed;
}

/** Has a worker carry out a task. Throws, with nothing changed, when it fails or loses any of the note's facts. */
export async function runTeamTurn(memory: TeamMemory, task: TeamTask, job: Job): Promise<TeamOutcome> {
  const draft = new Draft(memory.kb, { access: "write" });
  const prompt = (): Promise<string> => teamPrompt(memory, task, draft);
  const run = { kind: task.corrects ? "update" : "add", input: task.note.body.trim(), draft, prompt, ...job };
  return memory.workers.runAndCommit(run, async (turn, trace) => {
    const outcome = await commitDraft(memory, task, draft, turn.text);
    return { ...outcome, traceId: trace.id };
  });
}

/** Commits a worker's edits, if they hold the note's facts. `reply` is what the worker said last. */
async function commitDraft(
  { kb, actor }: TeamMemory,
  { note, corrects, follows }: TeamTask,
  draft: Draft,
  reply: string,
): Promise<Omit<TeamOutcome, "traceId">> {
  const summary = clip(reply.trim(), 1500);
  const { edits } = await draft.close(actor, summary);
  const changed = edits.map(
    ({ path, before }): Holder => ({ path, before: before && toConcept(path, before), after: draft.peek(path) }),
  );
  const named = citationsIn(reply, draft).cited.flatMap((path) => conceptAt(kb, path) ?? []);
  const unchanged = [corrects ?? note, ...named].filter(({ path }) => !edits.some((edit) => edit.path === path));
  const holders = [
    ...changed,
    ...unchanged.map((concept) => ({ path: concept.path, before: concept, after: concept })),
  ];
  const { filed, fault, keeper, quote } = judge(note, holders, isRemoval(note.body, edits));
  if (!filed) throw new UserError(`${fault} The worker said: ${summary}`);
  if (keeper && edits.length > 0 && kb.team.isNote(keeper.path)) carryOver(draft, note, keeper.path, quote);

  const change = await draft.close(actor, summary);
  const committed = change.edits.length > 0 ? await kb.commit({ ...change, follows }, { merge: true }) : undefined;
  committed?.warnings.push(...draft.warnings);
  return { summary, change: committed };
}

async function teamPrompt({ kb, harness }: TeamMemory, { note, corrects }: TeamTask, draft: Draft): Promise<string> {
  const { path } = corrects ?? note;
  const text = forModel(note.body.trim());
  const query = text.slice(0, 2000);
  const { hits } = await kb.search({ text: query, limit: 8, exclude: [path] });
  const own = corrects ? (await kb.search({ text: "", limit: 1, folder: path })).hits : [];
  if (!corrects) draft.markRead(note, "whole");
  const values = {
    today: localDay(kb.now()),
    folder: `${kb.team.folder}/`,
    note: { path, intent: corrects ? "update" : "add", text },
  };
  const room = roomIn(fillTemplate(template, { ...values, concepts: [], passages: "" }), text, harness);
  const marksOf = (concept: Concept): object => (kb.team.isNote(concept.path) ? {} : { read_only: true });
  return fillTemplate(template, {
    ...values,
    ...showLikeliest(draft, { hits: [[...own, ...hits]], query, room }, marksOf),
  });
}
