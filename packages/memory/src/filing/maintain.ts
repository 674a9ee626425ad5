import { localDay } from "@librarian/base/day";
import { messageOf } from "@librarian/base/errors";
import type { Job, Waiting } from "@librarian/base/jobs";
import { clip, plural } from "@librarian/base/text";
import { type ChangeHeader, type Committed, Draft, type Inventory, repair } from "@librarian/bundle";
import { joinLines, refuseInsideWorker } from "../input.ts";
import { fillTemplate, fitInPrompt, layoutOf } from "../prompt.ts";
import type { Memory, Reply } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { attemptsAt } from "./batches.ts";
import { claimNotes } from "./claims.ts";
import { FilingGuard } from "./guard/guard.ts";
import { noteForPrompt } from "./inbox.ts";
import template from "./maintain.md" with { type: "text" };
import { orphansForPrompt } from "./orphans.ts";
import { printFiles } from "./reply.ts";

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
  const outcome = await memory.jobs.join("maintain", waiting, "shared", (job) => runMaintenance(memory, job));
  const text = "Maintenance is still running. Call memory_maintain again for its outcome.";
  return outcome ?? { text, changes: [], worker: true, pending: true };
}

async function runMaintenance(memory: Memory, job: Job): Promise<MaintainReply> {
  const { kb, actor, harness } = memory;
  const changes = await repair(kb, actor);
  const inventory = await kb.inventory();
  let batch: { summary: string; change?: Committed } | undefined;
  let error: string | undefined;
  try {
    if (harness && describeRemaining(inventory)) batch = await runBatch(memory, inventory, job);
  } catch (failure) {
    error = messageOf(failure);
  }
  const remaining = await kb.inventory();
  const left = describeRemaining(remaining);
  const all = batch?.change?.files.length ? [...changes, batch.change] : changes;
  const text = joinLines(
    ...changes.map(({ summary, files, id }) => `${summary}. ${printFiles(files, id)}`),
    batch?.summary,
    all.length > changes.length && batch?.change && printFiles(batch.change.files, batch.change.id),
    ...changes.flatMap(({ warnings }) => warnings),
    ...(batch?.change?.warnings ?? []),
    error && `The worker failed, and none of its edits were kept. ${error}`,
    left
      ? `Left: ${left}. ${error ? "" : nextStep(memory, remaining)}`.trim()
      : "The bundle is healthy: no inbox notes, orphans or broken links.",
  );
  return { text, changes: all, worker: Boolean(batch ?? error), pending: false, error };
}

async function runBatch(
  memory: Memory,
  inventory: Inventory,
  job: Job,
): Promise<{ summary: string; change?: Committed } | undefined> {
  const { kb, actor, cache } = memory;
  // Paths with the fewest attempts go first, so that one that workers cannot fix does not block the rest.
  const leastTriedFirst = <T>(items: T[], pathOf: (item: T) => string): T[] =>
    items
      .map((item) => ({ item, tries: attemptsAt(memory, pathOf(item)) }))
      .sort((a, b) => a.tries - b.tries)
      .map(({ item }) => item);
  const inbox = (await kb.find({ folder: "/inbox" })).filter(({ path }) => inventory.inbox.includes(path));
  const oldestFirst = inbox.sort((a, b) => a.date.localeCompare(b.date)).map(({ path }) => path);
  const orphanPaths = leastTriedFirst(inventory.orphans, String).slice(0, BATCH.orphans);
  const orphans = fitInPrompt(await orphansForPrompt(kb, orphanPaths), 6000);
  const broken = leastTriedFirst(inventory.brokenLinks, ({ from }) => from).slice(0, BATCH.brokenLinks);
  const brokenLinks = fitInPrompt(
    broken.map(({ from, target }) => ({ in: from, to: target })),
    3000,
  );
  const { notes, release } = claimNotes(kb, leastTriedFirst(oldestFirst, String), BATCH.notes);
  try {
    const paths = [...[...notes, ...orphans].map(({ path }) => path), ...brokenLinks.map((link) => link.in)];
    if (paths.length === 0) return undefined;
    const draft = new Draft(kb, { access: "write" });
    const guard = new FilingGuard(draft, notes, "tidying");
    const shown = fitInPrompt(
      notes.map((note) => noteForPrompt(note, draft, 1500)),
      12_000,
    );
    const values = {
      today: localDay(kb.now()),
      layout: layoutOf(inventory),
      notes: shown,
      orphans,
      brokenLinks,
    };
    const run = {
      kind: "maintain",
      input: paths.join(", "),
      draft,
      rules: guard,
      prompt: () => fillTemplate(template, values),
      ...job,
    };
    return await memory.workers.runAndCommit(run, async (turn) => {
      for (const path of new Set(paths)) await cache.set("attempts", path, attemptsAt(memory, path) + 1);

      const kept = (await guard.settle(turn.text)).filter(({ filed }) => !filed);
      const summary = clip(turn.text.trim(), 3000);
      const change = await kb.commit(await draft.close(actor, summary), { merge: true });
      change.warnings.push(...kept.map(({ note, fault }) => `${note.path} stays in the inbox. ${fault}`));
      return { summary, change };
    });
  } finally {
    release();
  }
}

/** An orphan may rightly stay one, so the caller is not sent back for those that a worker has seen. */
function nextStep(memory: Memory, { inbox, orphans, brokenLinks }: Inventory): string {
  if (!memory.harness) return `That needs a worker. ${NO_HARNESS}`;
  const hasWork = inbox.length + brokenLinks.length > 0 || orphans.some((path) => attemptsAt(memory, path) === 0);
  return hasWork
    ? "Call memory_maintain again for the next batch."
    : "A worker has seen each and left it unlinked, so there is no need to call again.";
}

function describeRemaining({ inbox, orphans, brokenLinks }: Inventory): string {
  const counts = { "inbox note": inbox.length, orphan: orphans.length, "broken link": brokenLinks.length };
  return Object.entries(counts)
    .flatMap(([noun, count]) => (count > 0 ? [plural(count, noun)] : []))
    .join(", ");
}
