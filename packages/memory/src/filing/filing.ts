import type { Job, Waiting } from "@librarian/base/jobs";
import { pendingProposal } from "@librarian/bundle/proposals";
import { readBudget } from "../budget.ts";
import type { ConceptVersion } from "../outcome-cache.ts";
import { conceptAt } from "../query/citations.ts";
import type { Filing, Memory } from "../types.ts";
import { fileInBatch, waitingNotes } from "./batches.ts";
import { claimNotes } from "./claims.ts";

/** For how long a retry of the same call is told the outcome instead of being stored again. */
const RETRY_MS = 24 * 3_600_000;
/** The most background turns that follow one good turn. */
const LEFTOVER_TURNS = 3;

/**
 * Starts or joins the filing of a note. Returns undefined if the caller stops waiting before it ends. With no `waiting`,
 * nobody waits, and the turn is background work.
 */
export function startFiling(memory: Memory, path: string, waiting?: Waiting): Promise<Filing | undefined> {
  return memory.jobs.join(`file ${path}`, waiting ?? { deadline: 0 }, "background", async (job) => {
    const filing = await claimAndFile(memory, path, waiting !== undefined, job);
    if (filing.state === "filed") fileLeftoverNotes(memory);
    return filing;
  });
}

/** The outcome of an earlier filing of this note, if the concepts that it went into have not changed since. */
export function earlierFiling({ cache }: Memory, path: string): Filing | undefined {
  const earlier = cache.get<{ filing: Filing; witnesses: ConceptVersion[] }>("filing", path, RETRY_MS);
  return earlier && cache.areCurrent(earlier.witnesses) ? earlier.filing : undefined;
}

/** Files, in the background, notes that earlier runs left in the inbox. Call it after a successful turn. */
export function fileLeftoverNotes(memory: Memory): void {
  const { kb, jobs } = memory;
  const work = async (job: Job): Promise<true> => {
    for (let turn = 0; turn < LEFTOVER_TURNS && !job.signal.aborted && !readBudget(memory).paused; turn++) {
      const free = (await waitingNotes(memory)).filter((path) => !jobs.isRunning(`file ${path}`));
      const claim = claimNotes(kb, free, 1);
      const [note] = claim.notes;
      const filing = note && (await fileInBatch(memory, note, false, job).finally(claim.release));
      if (filing?.state !== "filed") break;
    }
    return true;
  };
  jobs.join("leftovers", { deadline: 0 }, "background", work).catch(() => {});
}

async function claimAndFile(memory: Memory, path: string, attended: boolean, job: Job): Promise<Filing> {
  const { kb, timeoutMs } = memory;
  // Another run may have claimed this note. Wait for its outcome, and take over if it gives up.
  for (const until = Date.now() + timeoutMs; Date.now() < until && !job.signal.aborted; await Bun.sleep(200)) {
    const claim = claimNotes(kb, [path], 1);
    const [note] = claim.notes;
    if (note) return fileInBatch(memory, note, attended, job).finally(claim.release);
    const proposal = pendingProposal(kb.root, path);
    if (proposal) return { state: "kept", reason: `Proposal ${proposal.id} files it, once approved.` };
    if (!conceptAt(kb, path)) {
      await Bun.sleep(200);
      return (
        earlierFiling(memory, path) ?? { state: "filed", summary: "Another run filed it.", files: [], warnings: [] }
      );
    }
  }
  return { state: "kept", reason: "Another run has it." };
}
