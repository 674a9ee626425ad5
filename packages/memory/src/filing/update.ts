import { UserError } from "@librarian/base/errors";
import type { Waiting } from "@librarian/base/jobs";
import { redact } from "@librarian/base/secrets/redact";
import { checkAndRedact, joinLines, refuseInsideWorker } from "../input.ts";
import { pinAsAgent } from "../recall/pins.ts";
import type { Memory } from "../types.ts";
import { hints, saveAndFile, type WriteOptions } from "./add.ts";
import { callerDraft, markConcept } from "./marks.ts";
import { isRemoval, WHAT_REMAINS, withoutQuotes } from "./removals.ts";
import { type WriteReply, waitForWrite, writeReply } from "./reply.ts";

/** Either `instruction`, or `path` with `old` and `new`, `pin`, `confirm` or `deprecate`. */
export interface Update extends WriteOptions {
  instruction?: string;
  path?: string;
  old?: string;
  new?: string;
  confirm?: boolean;
  deprecate?: boolean;
}

/** Replaces exact text at once, or saves an instruction in the inbox for a worker to carry out. */
export async function update(memory: Memory, request: Update, waiting: Waiting = {}): Promise<WriteReply> {
  refuseInsideWorker(memory);
  const { instruction, path, old, new: replacement, pin } = request;
  if (request.confirm || request.deprecate) return waitForWrite(updateMark(memory, request), waiting);
  if (pin !== undefined) return waitForWrite(updatePin(memory, pin, request), waiting);
  if (path && old && replacement !== undefined)
    return waitForWrite(replaceExactText(memory, path, old, replacement, request), waiting);
  if (old || replacement || !instruction) {
    throw new UserError("Give either instruction, or all three of path, old and new.");
  }
  const { text, found } = checkAndRedact("instruction", instruction, request);
  const note = { intent: "update" as const, text, ...hints(request, path) };
  const warnings = isRemoval(text, []) ? [WHAT_REMAINS] : [];
  return saveAndFile(memory, note, request, { redacted: found, warnings }, waiting);
}

function updateMark(memory: Memory, request: Update): Promise<WriteReply> {
  const { path, confirm, deprecate, instruction = "", byPerson, workingProject } = request;
  if (!path || (confirm && deprecate) || request.old || request.new || request.pin) {
    throw new UserError("Give path with either confirm or deprecate, and with no old, new or pin.");
  }
  const reason = redact(instruction.trim()).text;
  return markConcept(memory, { mark: confirm ? "confirm" : "deprecate", path, reason, byPerson, workingProject });
}

async function updatePin(memory: Memory, pinned: boolean, request: Update): Promise<WriteReply> {
  const { path, old, new: replacement, instruction, workingProject: project } = request;
  const replaces = old && replacement !== undefined;
  if (!path || (!replaces && (instruction || old || replacement))) {
    throw new UserError("Give pin with path, and with no instruction.");
  }
  const corrected = replaces ? await replaceExactText(memory, path, old, replacement, request) : undefined;
  const {
    text,
    changeId,
    path: pinnedPath,
  } = await pinAsAgent(memory.kb, { path, pinned, actor: memory.actor, project });
  if (corrected)
    return { ...corrected, text: corrected.text.includes(text) ? corrected.text : joinLines(corrected.text, text) };
  const files = changeId ? [{ path: pinnedPath, action: "update" as const }] : [];
  return writeReply(text, { state: "filed", files, changeId, redacted: [], warnings: [] });
}

async function replaceExactText(
  memory: Memory,
  path: string,
  old: string,
  given: string,
  { instruction, keepSecrets, workingProject }: Update,
): Promise<WriteReply> {
  const { kb, actor } = memory;
  const keeping = { keepSecrets, before: kb.read(path)?.text };
  const { text, found } = given.trim() ? checkAndRedact("new", given, keeping) : { text: given, found: [] };
  const summary = redact(instruction?.trim() || "Corrected exact text").text;
  const draft = callerDraft(memory, { workingProject });
  const { id, files, warnings } = await kb.locked(async (commit) => {
    draft.patch(path, { text: { old, new: text } }, summary);
    const change = await draft.close(actor, summary);
    if (!isRemoval(summary, change.edits)) return commit(change, { merge: true });
    const committed = await commit(withoutQuotes(change), { merge: true });
    return { ...committed, warnings: [...committed.warnings, WHAT_REMAINS] };
  });
  const outcome = { state: "filed" as const, files, redacted: found, warnings: [...warnings, ...draft.warnings] };
  if (files.length === 0) return writeReply("Nothing changed: old and new are the same.", outcome);
  return writeReply(`Corrected ${files[0]?.path} (change ${id}).`, { ...outcome, changeId: id });
}
