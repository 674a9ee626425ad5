import { localDay } from "@librarian/base/day";
import { messageOf } from "@librarian/base/errors";
import type { Job, Waiting } from "@librarian/base/jobs";
import { clip } from "@librarian/base/text";
import { type ChangeHeader, type Concept, ConflictError, Draft, isInbox } from "@librarian/bundle";
import { pendingProposal } from "@librarian/bundle/proposals";
import type { ConceptVersion } from "../outcome-cache.ts";
import { fillTemplate, passagesOf, projectLayout } from "../prompt.ts";
import { conceptAt } from "../query/citations.ts";
import type { Memory } from "../types.ts";
import { claimNotes } from "./claims.ts";
import template from "./file.md" with { type: "text" };
import { noteForPrompt } from "./inbox.ts";
import { isRemoval, WHAT_REMAINS, withoutQuotes } from "./removals.ts";
import { existingConceptsFor, handOn, overlap } from "./verify.ts";

/** What became of an inbox note. */
export type Filing =
  | {
      state: "filed";
      summary: string;
      files: ChangeHeader["files"];
      changeId?: string;
      traceId?: string;
      warnings: string[];
    }
  | { state: "kept"; reason: string };

/** For how long a retry of the same call is told the outcome instead of being stored again. */
const RETRY_MS = 24 * 3_600_000;
const LEFTOVERS_AT_A_TIME = 3;
/** The share of an added note's words that must be in what the worker wrote. */
const MIN_OVERLAP = 0.2;
/** After this many failed attempts, a note waits for `maintain`, a dream or a person. */
const MAX_ATTEMPTS = 3;
export const ATTEMPTS_MS = 30 * 24 * 3_600_000;

/** Starts or joins the filing of a note. Returns undefined if the caller stops waiting before it ends. */
export function startFiling(memory: Memory, path: string, waiting: Waiting): Promise<Filing | undefined> {
  return memory.jobs.join(`file ${path}`, waiting, "background", async (job) => {
    const filing = await claimAndFile(memory, path, job);
    if (filing.state === "filed") fileLeftoverNotes(memory);
    return filing;
  });
}

/** The outcome of an earlier filing of this note, if the concepts that it went into have not changed since. */
export function earlierFiling({ cache }: Memory, path: string): Filing | undefined {
  const earlier = cache.get<{ filing: Filing; witnesses: ConceptVersion[] }>("filing", path, RETRY_MS);
  return earlier && cache.areCurrent(earlier.witnesses) ? earlier.filing : undefined;
}

/** Files, in the background, a few notes that earlier runs left in the inbox. Call it after a successful turn. */
export function fileLeftoverNotes(memory: Memory): void {
  const { kb, jobs, cache } = memory;
  const work = async (job: Job): Promise<true> => {
    const attempts = (path: string): number => cache.get<number>("attempts", path, ATTEMPTS_MS) ?? 0;
    const notes = (await kb.find({ type: "Inbox Note" })).filter(({ path }) => isInbox(path));
    // Oldest first: a later note may correct an earlier one.
    const paths = notes.sort((a, b) => a.date.localeCompare(b.date)).map(({ path }) => path);
    for (let filed = 0; filed < LEFTOVERS_AT_A_TIME && !job.signal.aborted; filed++) {
      const free = paths.filter((path) => !jobs.isRunning(`file ${path}`) && attempts(path) < MAX_ATTEMPTS);
      const claim = claimNotes(kb, free, 1);
      const [note] = claim.notes;
      if (!note) break;
      paths.splice(paths.indexOf(note.path), 1);
      await cache.set("attempts", note.path, attempts(note.path) + 1);
      await fileNote(memory, note, job).finally(claim.release);
    }
    return true;
  };
  jobs.join("leftovers", { deadline: 0 }, "background", work).catch(() => {});
}

async function claimAndFile(memory: Memory, path: string, job: Job): Promise<Filing> {
  const { kb, timeoutMs } = memory;
  // Another process may have claimed this note. Wait for its outcome, and take over if it gives up.
  for (const until = Date.now() + timeoutMs; Date.now() < until && !job.signal.aborted; await Bun.sleep(200)) {
    const claim = claimNotes(kb, [path], 1);
    const [note] = claim.notes;
    if (note) return fileNote(memory, note, job).finally(claim.release);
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

/** Has a worker file a note, and tries once more if a file changed meanwhile. It never throws. */
async function fileNote(memory: Memory, note: Concept, job: Job, mayRepeat = true): Promise<Filing> {
  const { kb, actor, cache } = memory;
  try {
    const project = String(note.frontmatter.from_project ?? note.project ?? "");
    const draft = new Draft(kb, { access: "write", notes: [note.path], project });
    const kind = note.frontmatter.intent === "update" ? "update" : "add";
    const prompt = async (): Promise<string> => {
      // A correction asks for what it names, in whichever project. An addition asks for nothing.
      const scope = { project: note.project, onlyProject: kind === "add" };
      const query = { text: note.body.slice(0, 2000), limit: 8, ...scope, exclude: [note.path] };
      const passages = passagesOf((await kb.search(query)).hits, 9000);
      for (const { path } of passages) draft.seen.add(path);
      const today = localDay(kb.now());
      const layout = await projectLayout(kb, note.project);
      return fillTemplate(template, { today, layout, passages, note: noteForPrompt(note, draft) });
    };
    const { turn, trace } = await memory.workers.run({ kind, input: note.body.trim(), draft, prompt, ...job });
    const summary = clip(turn.text.trim(), 1500);
    const wrote = draft.written.length > 0 || draft.deleted.some((path) => !isInbox(path));
    const existing = wrote ? [] : existingConceptsFor(note, turn.text, draft);
    if (!wrote && existing.length === 0)
      return { state: "kept", reason: `The worker wrote nothing. It said: ${summary}` };

    // A worker may reword an added note, but what it wrote or cited must share some of the note's words.
    const sharesTooLittle = wrote && kind === "add" && overlap(note, draft.written) < MIN_OVERLAP;
    if (sharesTooLittle && existingConceptsFor(note, turn.text, draft).length === 0) {
      return {
        state: "kept",
        reason: `What the worker wrote does not hold the note, so it was dropped. It said: ${summary}`,
      };
    }

    handOn(note, draft, existing);
    if (draft.peek(note.path)) draft.delete(note.path, summary);
    const [capture] = kb.history({ path: note.path, limit: 1 });
    const follows = capture?.files.length === 1 && capture.files[0]?.action === "create" ? capture.id : undefined;
    const change = await draft.close(actor, summary);
    const removes = kind === "update" && isRemoval(note.body, change.edits);
    const recorded = removes ? withoutQuotes(change) : change;
    const { id, files: touched, warnings } = await kb.commit({ ...recorded, follows }, { merge: true });
    warnings.push(...draft.warnings);
    if (removes) warnings.push(WHAT_REMAINS);
    const files = touched.filter(({ path }) => path !== note.path);
    const filing: Filing = { state: "filed", summary, files, changeId: id, traceId: trace.id, warnings };
    const witnesses = cache.versionsOf([...files.map(({ path }) => path), ...existing]);
    await cache.set("filing", note.path, { filing, witnesses });
    return filing;
  } catch (error) {
    if (!(error instanceof ConflictError)) return { state: "kept", reason: `The worker failed. ${messageOf(error)}` };
    const current = conceptAt(kb, note.path);
    if (mayRepeat && current) return fileNote(memory, current, job, false);
    return { state: "kept", reason: `${error.paths.join(", ")} changed while the worker was editing.` };
  }
}
