// Notes that wait together share one worker's turn. A batch takes notes until its worker is ready for the prompt.

import { messageOf } from "@librarian/base/errors";
import type { Job } from "@librarian/base/jobs";
import { type Concept, ConflictError, isInbox } from "@librarian/bundle";
import { PlanLimitError } from "@librarian/harness";
import { PausedError, readBudget, spendBackgroundTurn } from "../budget.ts";
import { conceptAt } from "../query/citations.ts";
import type { Batch, Filing, Memory } from "../types.ts";
import { type Claim, claimNotes } from "./claims.ts";
import { runFilingTurn } from "./filing-turn.ts";

/** The most notes in a batch, and the most characters of their text. A longer note is filed alone. */
const BATCH = { notes: 8, chars: 4000 };
/** After this many turns, a note waits for `maintain`, a dream or a person. */
const MAX_ATTEMPTS = 3;
const ATTEMPTS_MS = 30 * 24 * 3_600_000;
/** How long a note that a worker saw and did not file is left alone. */
const REST_MS = 10 * 60_000;

/**
 * Files a claimed note, in a batch that is still open or else in a new one. `attended` says that a caller waits for it,
 * so that its turn is not background work. It never throws.
 */
export async function fileInBatch(memory: Memory, note: Concept, attended: boolean, job: Job): Promise<Filing> {
  let batch = memory.openBatches.values().find(({ notes }) => fits(note, notes));
  if (batch) batch.notes.push(note);
  else {
    const paused = !attended && readBudget(memory).paused;
    if (paused) return { state: "kept", reason: paused };
    batch = openBatch(memory, note, job);
  }
  batch.attended ||= attended;
  const filings = await batch.filings;
  return filings.get(note.path) ?? { state: "kept", reason: "It changed while the worker was editing." };
}

/** The inbox notes that may be filed unasked, oldest first, since a later note may correct an earlier one. */
export async function waitingNotes(memory: Memory, project?: { project?: string }): Promise<string[]> {
  const { kb, cache } = memory;
  const notes = await kb.find({ type: "Inbox Note" });
  return notes
    .filter((note) => isInbox(note.path) && (!project || note.project === project.project))
    .filter(({ path }) => attemptsAt(memory, path) < MAX_ATTEMPTS)
    .filter(({ path }) => !cache.get("kept", path, REST_MS))
    .sort((a, b) => a.date.localeCompare(b.date))
    .map(({ path }) => path);
}

/** How many turns have lately been spent on the file at `path`. */
export function attemptsAt({ cache }: Memory, path: string): number {
  return cache.get<number>("attempts", path, ATTEMPTS_MS) ?? 0;
}

function openBatch(memory: Memory, first: Concept, job: Job): Batch {
  const { promise: filings, resolve } = Promise.withResolvers<Map<string, Filing>>();
  const batch: Batch = { notes: [first], attended: false, filings };
  memory.openBatches.add(batch);
  void runBatch(memory, batch, job).then(resolve);
  return batch;
}

async function runBatch(memory: Memory, batch: Batch, job: Job): Promise<Map<string, Filing>> {
  const { kb, openBatches } = memory;
  const { notes } = batch;
  const claims: Claim[] = [];
  const gather = async (): Promise<void> => {
    const isFirstTurn = openBatches.delete(batch);
    if (!batch.attended) await spendBackgroundTurn(memory);
    for (const path of isFirstTurn ? await waitingNotes(memory, notes[0]) : []) {
      if (notes.length === BATCH.notes) break;
      const note = conceptAt(kb, path);
      if (!note || !fits(note, notes)) continue;
      const claim = claimNotes(kb, [path], 1);
      claims.push(claim);
      notes.push(...claim.notes);
    }
  };
  try {
    const filings = await runFilingTurn(memory, notes, gather, job).catch((error) => {
      // A file changed meanwhile, so a second worker starts from the bundle as it is now.
      const [first, ...others] = notes.flatMap(({ path }) => conceptAt(kb, path) ?? []);
      if (!(error instanceof ConflictError) || !first) throw error;
      return runFilingTurn(memory, [first, ...others], gather, job);
    });
    await countAttempts(
      memory,
      notes.filter(({ path }) => filings.get(path)?.state !== "filed"),
    );
    return filings;
  } catch (error) {
    if (!(error instanceof PlanLimitError || error instanceof PausedError)) await countAttempts(memory, notes);
    return new Map(notes.map(({ path }) => [path, { state: "kept", reason: describeFailure(error) }]));
  } finally {
    openBatches.delete(batch);
    for (const claim of claims) claim.release();
  }
}

function fits(note: Concept, notes: Batch["notes"]): boolean {
  const isAlike =
    note.project === notes[0].project &&
    note.correction === notes[0].correction &&
    note.frontmatter.from_project === notes[0].frontmatter.from_project;
  const chars = [note, ...notes].reduce((sum, { body }) => sum + body.length, 0);
  return isAlike && notes.length < BATCH.notes && chars <= BATCH.chars;
}

async function countAttempts(memory: Memory, notes: Concept[]): Promise<void> {
  for (const { path } of [...notes]) {
    await memory.cache.set("attempts", path, attemptsAt(memory, path) + 1);
  }
}

function describeFailure(error: unknown): string {
  if (error instanceof ConflictError) return `${error.paths.join(", ")} changed while the worker was editing.`;
  return error instanceof PausedError ? error.message : `The worker failed. ${messageOf(error)}`;
}
