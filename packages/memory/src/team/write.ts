// Writes to a team's notes. A checkout has no inbox: words become a plain concept at once, and a worker may improve it.

import { messageOf, UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import type { Waiting } from "@librarian/base/jobs";
import { redact } from "@librarian/base/secrets/redact";
import { clip, oneLine } from "@librarian/base/text";
import { type Committed, type Concept, toConcept } from "@librarian/bundle";
import { fromRepoLinks, fromRepoPath, isRepoPath } from "@librarian/bundle/team";
import type { Fields } from "@librarian/okf";
import type { Addition } from "../filing/add.ts";
import { printNote, slugOf } from "../filing/inbox.ts";
import { callerDraft, deprecate } from "../filing/marks.ts";
import { printFiles, type WriteReply, waitForWrite, writeReply } from "../filing/reply.ts";
import { citeSource } from "../filing/sources.ts";
import { type Update, update } from "../filing/update.ts";
import { checkAndRedact, joinLines, refuseInsideWorker } from "../input.ts";
import type { Memory } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { forCaller, type TeamMemory, teamMemory } from "./team-memory.ts";
import { runTeamTurn, type TeamOutcome, type TeamTask } from "./turn.ts";

const NO_PIN = "A team note is pinned for everyone, so a person does that, with `librarian pin repo:/…`.";

/** Saves a caller's words as a note in the checkout, then has a worker file them if the caller waits. */
export async function addForTeam(personal: Memory, addition: Addition, waiting: Waiting = {}): Promise<WriteReply> {
  refuseInsideWorker(personal);
  if (addition.pin) throw new UserError(`Nothing was written. ${NO_PIN}`);
  const memory = await teamMemory(personal);
  const { text, found } = checkAndRedact("content", fromRepoLinks(addition.content), addition);
  const named = (addition.sources ?? []).map((source) => redact(source.trim()));
  const cited = named.map((source) => citeSource(memory.notes, source.text, addition.folders));
  const sources = cited.map(({ entry }) => entry);
  const { note, change, remarks } = await waitForWrite(savePlain(memory, text, sources, addition), waiting);
  const known = {
    state: "filed" as const,
    files: change?.files ?? [],
    changeId: change?.id,
    redacted: [...found, ...named.flatMap((source) => source.found)],
    warnings: [...remarks, ...cited.flatMap(({ warning }) => warning ?? []), ...(change?.warnings ?? [])],
  };
  const saved = change ? `Saved as ${note.path} (change ${change.id}).` : `Already saved as ${note.path}.`;
  if (!change || !memory.harness || addition.wait === false) return forCaller(memory, writeReply(saved, known));
  try {
    const outcome = await startTurn(memory, { note, follows: change.id }, waiting);
    if (!outcome) {
      const text = `${saved} A worker is still filing it, and may move it. There is no need to send it again.`;
      return forCaller(memory, writeReply(text, { ...known, state: "filing" }));
    }
    const { summary, traceId, change: filing } = outcome;
    if (!filing) return forCaller(memory, writeReply(saved, { ...known, traceId }));
    const warnings = [...new Set([...known.warnings, ...filing.warnings])];
    const fields = { ...known, files: filing.files, changeId: filing.id, traceId, warnings };
    return forCaller(memory, writeReply(joinLines(summary, printFiles(filing.files, filing.id)), fields));
  } catch (error) {
    return forCaller(memory, writeReply(`${saved} It stays as you wrote it. ${messageOf(error)}`, known));
  }
}

/** Corrects the team note that `request.path` names as `repo:/…`. */
export async function updateForTeam(personal: Memory, request: Update, waiting: Waiting = {}): Promise<WriteReply> {
  refuseInsideWorker(personal);
  if (request.pin !== undefined) throw new UserError(NO_PIN);
  const memory = await teamMemory(personal);
  const concept = memory.kb.read(fromRepoPath(request.path ?? ""));
  if (!concept) throw new UserError(`There is no concept ${request.path}. Search for it first.`, "not-found");
  memory.kb.team.checkWritable(concept.path);
  const { instruction, old, confirm, deprecate } = request;
  const replacement = request.new && fromRepoLinks(request.new);
  // Given any of these, `update` edits at once or refuses. It writes no inbox note.
  if (old || replacement || confirm || deprecate || !instruction) {
    return forCaller(memory, await update(memory, { ...request, path: concept.path, new: replacement }, waiting));
  }
  if (!memory.harness) throw new UserError(`Nothing changed: give old and new to correct a team note. ${NO_HARNESS}`);
  const { text, found: redacted } = checkAndRedact("instruction", instruction, request);
  const note = toConcept("/inbox/correction.md", printNote({ intent: "update", text }, memory.actor, memory.kb.now()));
  const outcome = await startTurn(memory, { note, corrects: concept }, waiting).catch((error) => {
    throw new UserError(`Nothing changed. ${messageOf(error)}`);
  });
  if (!outcome) {
    const text = "A worker is still correcting it. Make the same call again to learn the outcome.";
    return writeReply(text, { state: "filing", files: [], redacted, warnings: [] });
  }
  const { summary, traceId, change } = outcome;
  const { id: changeId, files = [], warnings = [] } = change ?? {};
  const done = changeId ? printFiles(files, changeId) : "Nothing changed.";
  return forCaller(
    memory,
    writeReply(joinLines(summary, done), { state: "filed", files, changeId, traceId, redacted, warnings }),
  );
}

function startTurn(memory: TeamMemory, task: TeamTask, waiting: Waiting): Promise<TeamOutcome | undefined> {
  const key = `team ${JSON.stringify([memory.kb.root, (task.corrects ?? task.note).path, task.note.body])}`;
  return memory.jobs.join(key, waiting, "shared", (job) => runTeamTurn(memory, task, job));
}

/** Writes the plain concept, and deprecates in the same change the team notes that it replaces. */
function savePlain(
  memory: TeamMemory,
  text: string,
  sources: Fields[],
  addition: Addition,
): Promise<{ note: Concept; change?: Committed; remarks: string[] }> {
  const { kb, actor } = memory;
  return kb.locked(async (commit) => {
    const draft = callerDraft(memory, addition);
    const path = freePath(memory, text, addition.suggestedPath);
    const remarks = [...new Set(addition.replaces)].map((old) => {
      try {
        if (!isRepoPath(old)) throw new UserError(`${old} is personal. Deprecate it with an update.`);
        if (fromRepoPath(old) === path) return `${path} is this note itself.`;
        return deprecate(draft, fromRepoPath(old), "Replaced by a newer note", addition);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return `Not replaced: ${error.message}`;
      }
    });
    const replaces = draft.written.map((concept) => concept.path);
    const title = clip(
      oneLine(
        text
          .trim()
          .replace(/^#+ /, "")
          .split(/(?<=[.!?])\s|\n/, 1)[0] ?? "",
      ),
      80,
    );
    const fields = {
      type: "Note",
      title,
      ...(sources.length > 0 && { sources }),
      ...(replaces.length > 0 && { replaces }),
    };
    if (!kb.read(path)) draft.write(path, fields, text, "Added");
    const closed = await draft.close(actor, `Added ${title}`);
    const change = closed.edits.length > 0 ? await commit(closed) : undefined;
    return { note: kb.read(path) as Concept, change, remarks };
  });
}

/**
 * Where these words go: the suggested path if it is free, else a name with their hash, so that two branches never make
 * one file with different words. A concept that is there already holds the same words.
 */
function freePath({ kb }: TeamMemory, text: string, suggested?: string): string {
  const { folder } = kb.team;
  const isFree = (concept: Concept | null): boolean => !concept || concept.body.trim() === text.trim();
  const given =
    suggested &&
    redact(suggested)
      .text.replace(/^(?:repo:)?\/*/, "/")
      .replace(/(?:\.md)?$/i, ".md");
  const wanted = given && (kb.team.isNote(given) ? given : folder + given);
  if (wanted && isFree(kb.read(wanted))) return wanted;
  const name = `${folder}/${slugOf(text)}-${sha256(text.trim()).slice(0, 6)}`;
  for (let count = 1; ; count++) {
    const path = count === 1 ? `${name}.md` : `${name}-${count}.md`;
    if (isFree(kb.read(path))) return path;
  }
}
