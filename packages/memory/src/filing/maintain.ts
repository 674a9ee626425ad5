import { messageOf } from "@librarian/base/errors";
import type { Job, Waiting } from "@librarian/base/jobs";
import { clip, plural } from "@librarian/base/text";
import {
  type ChangeHeader,
  type Committed,
  type Concept,
  Draft,
  type Inventory,
  isInbox,
  repair,
} from "@librarian/bundle";
import { instant } from "@librarian/okf";
import { lines, refuseInsideWorker } from "../input.ts";
import { fill, fit, layoutOf } from "../prompt.ts";
import type { Memory, Reply } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { printFiles } from "./add.ts";
import { ATTEMPTS_MS } from "./filing.ts";
import { carrySources, claimNotes, coverage, holdersOf, noteForPrompt } from "./inbox.ts";
import template from "./maintain.md" with { type: "text" };

export interface MaintainReply extends Reply {
  changes: ChangeHeader[];
  /** Whether a worker ran, or is still running. */
  worker: boolean;
  pending: boolean;
  error?: string;
}

const BATCH = { notes: 5, orphans: 8, brokenLinks: 8 };

/** Makes the repairs that need no model, then gives a worker one batch of what is left. */
export async function maintain(memory: Memory, waiting: Waiting = {}): Promise<MaintainReply> {
  refuseInsideWorker(memory);
  const outcome = await memory.jobs.join("maintain", waiting, "shared", (job) => tidy(memory, job));
  const text = "Maintenance is still running. Call memory_maintain again for its outcome.";
  return outcome ?? { text, changes: [], worker: true, pending: true };
}

async function tidy(memory: Memory, job: Job): Promise<MaintainReply> {
  const { kb, actor, harness } = memory;
  const changes = await repair(kb, actor);
  const inventory = await kb.inventory();
  let worked: { said: string; change?: Committed } | undefined;
  let error: string | undefined;
  try {
    if (harness && leftOver(inventory)) worked = await runBatch(memory, inventory, job);
  } catch (failure) {
    error = messageOf(failure);
  }
  const left = leftOver(await kb.inventory());
  const all = worked?.change?.files.length ? [...changes, worked.change] : changes;
  const next = harness ? "Call memory_maintain again for the next batch." : `That needs a worker. ${NO_HARNESS}`;
  const text = lines(
    ...changes.map(({ summary, files, id }) => `${summary}. ${printFiles(files, id)}`),
    worked?.said,
    all.length > changes.length && worked?.change && printFiles(worked.change.files, worked.change.id),
    ...all.flatMap(({ warnings }) => warnings),
    error && `The worker failed, and none of its edits were kept. ${error}`,
    left
      ? `Left: ${left}. ${error ? "" : next}`.trim()
      : "The bundle is healthy: no inbox notes, orphans or broken links.",
  );
  return { text, changes: all, worker: Boolean(worked ?? error), pending: false, error };
}

async function runBatch(
  memory: Memory,
  inventory: Inventory,
  job: Job,
): Promise<{ said: string; change?: Committed } | undefined> {
  const { kb, actor, recall } = memory;
  // What a worker has left alone before goes to the back, so that it cannot keep the rest waiting for ever.
  const attempts = (path: string): number => recall.get<number>("attempts", path, ATTEMPTS_MS) ?? 0;
  const freshest = <T>(items: T[], pathOf: (item: T) => string): T[] =>
    items
      .map((item) => ({ item, tries: attempts(pathOf(item)) }))
      .sort((a, b) => a.tries - b.tries)
      .map(({ item }) => item);
  const inbox = (await kb.find({ folder: "/inbox" })).filter(({ path }) => inventory.inbox.includes(path));
  const oldestFirst = inbox.sort((a, b) => a.date.localeCompare(b.date)).map(({ path }) => path);
  const orphans = fit(freshest(inventory.orphans, String).slice(0, BATCH.orphans), 2000);
  const broken = freshest(inventory.brokenLinks, ({ from }) => from).slice(0, BATCH.brokenLinks);
  const brokenLinks = fit(
    broken.map(({ from, target }) => ({ in: from, to: target })),
    3000,
  );
  const { notes, release } = claimNotes(kb, freshest(oldestFirst, String), BATCH.notes);
  try {
    const paths = [...notes.map(({ path }) => path), ...orphans, ...brokenLinks.map((link) => link.in)];
    if (paths.length === 0) return undefined;
    const draft = new Draft(kb, { access: "write", notes: notes.map(({ path }) => path) });
    const shown = fit(
      notes.map((note) => noteForPrompt(note, draft, 1500)),
      12_000,
    );
    const values = {
      today: instant(kb.now()).slice(0, 10),
      layout: layoutOf(inventory),
      notes: shown,
      orphans,
      brokenLinks,
    };
    const run = { kind: "maintain", input: paths.join(", "), draft, prompt: () => fill(template, values), ...job };
    const { turn } = await memory.workers.run(run);
    for (const path of new Set(paths)) await recall.set("attempts", path, attempts(path) + 1);

    const said = clip(turn.text.trim(), 3000);
    const filed = settleNotes(notes, draft, turn.text);
    const change = await draft.close(actor, said);
    const edits = change.edits.filter(({ path }) => !isInbox(path) || filed.has(path));
    return { said, change: await kb.commit({ ...change, edits }, { merge: true }) };
  } finally {
    release();
  }
}

/** The notes of a batch that may leave the inbox: those whose words can be found in what was written or named. */
export function settleNotes(notes: Concept[], draft: Draft, reply: string): Set<string> {
  const filed = notes.filter((note) => {
    const deleted = draft.peek(note.path) === null;
    const covered = coverage(note, draft.written);
    const corrected =
      note.frontmatter.intent === "update" && draft.written.length + draft.deleted.length > notes.length;
    return deleted ? covered >= 0.3 || corrected || holdersOf(note, reply, draft).length > 0 : covered >= 0.8;
  });
  for (const note of filed) {
    carrySources(note, draft);
    draft.markRead(note, "whole");
    if (draft.peek(note.path)) draft.delete(note.path, "Filed");
  }
  return new Set(filed.map(({ path }) => path));
}

function leftOver({ inbox, orphans, brokenLinks }: Inventory): string {
  const counts = { "inbox note": inbox.length, orphan: orphans.length, "broken link": brokenLinks.length };
  return Object.entries(counts)
    .flatMap(([noun, count]) => (count > 0 ? [plural(count, noun)] : []))
    .join(", ");
}
