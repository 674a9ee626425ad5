import { UserError } from "@librarian/base/errors";
import { type Waiting, within } from "@librarian/base/jobs";
import { redact } from "@librarian/base/redact";
import { clip, oneLine } from "@librarian/base/text";
import { agentPin, type ChangeHeader, Draft, HASH_KEY, isSameProject } from "@librarian/bundle";
import { checkAndRedact, joinLines, redactionNote, refuseInsideWorker } from "../input.ts";
import { describePin, pinAsAgent } from "../recall/pins.ts";
import type { Memory, Reply } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { earlierFiling, type Filing, startFiling } from "./filing.ts";
import { type Note, notePath, printNote } from "./inbox.ts";
import { isRemoval, WHAT_REMAINS, withoutQuotes } from "./removals.ts";
import { type SourceFolders, sourceEntry, unfollowedWarning } from "./sources.ts";

interface WriteOptions {
  /** The project that the note is for. With none, it is global. */
  project?: string;
  /** The project that the caller works in. An agent's pin holds only there. */
  workingProject?: string;
  pin?: boolean;
  /** If false, the call replies as soon as the note is in the inbox, without waiting for a worker. */
  wait?: boolean;
  /** Stores what looks like a secret as it is. Only a person may ask for this. */
  keepSecrets?: boolean;
}

export interface Addition extends WriteOptions {
  content: string;
  suggestedPath?: string;
  /** Concepts, headings, local files or URLs that the fact comes from. */
  sources?: string[];
  folders?: SourceFolders;
}

/** Either `instruction`, or `path`, `old` and `new`, or `path` and `pin`. */
export interface Update extends WriteOptions {
  instruction?: string;
  path?: string;
  old?: string;
  new?: string;
}

export interface WriteReply extends Reply {
  /** `filed`: stored in a concept. `filing`: in the inbox, and a worker is filing it. `inbox`: left for a later run. */
  state: "filed" | "filing" | "inbox";
  /** The inbox note, while there is one. */
  note?: string;
  files: ChangeHeader["files"];
  /** For `librarian undo`. */
  changeId?: string;
  traceId?: string;
  redacted: string[];
  warnings: string[];
}

/** With more filings than this under way, a new note waits in the inbox for a later turn. */
const MAX_BACKLOG = 50;

/** Saves a caller's words in the inbox, then has a worker file them. */
export async function add(memory: Memory, addition: Addition, waiting: Waiting = {}): Promise<WriteReply> {
  refuseInsideWorker(memory);
  const { text, found } = checkAndRedact("content", addition.content, addition);
  const named = (addition.sources ?? []).map((text) => (addition.keepSecrets ? { text, found: [] } : redact(text)));
  const sources = named.map((source) => sourceEntry(memory.kb, source.text.trim(), addition.folders));
  const pin = addition.pin ? agentPin(addition, addition.workingProject) : undefined;
  const note = { intent: "add" as const, text, sources, pin, ...hints(addition, addition.suggestedPath) };
  const unfollowed = sources.filter((entry) => !entry[HASH_KEY] && !/^https?:/.test(String(entry.resource)));
  const warnings = unfollowed.map(({ resource }) => unfollowedWarning(resource, addition.folders));
  const redacted = [...found, ...named.flatMap((source) => source.found)];
  return saveAndFile(memory, note, { redacted, warnings, wait: addition.wait }, waiting);
}

/** Replaces exact text at once, or saves an instruction in the inbox for a worker to carry out. */
export async function update(memory: Memory, request: Update, waiting: Waiting = {}): Promise<WriteReply> {
  refuseInsideWorker(memory);
  const { instruction, path, old, new: replacement, pin } = request;
  if (pin !== undefined) return waitForWrite(updatePin(memory, pin, request), waiting);
  if (path && old && replacement !== undefined)
    return waitForWrite(replaceExactText(memory, path, old, replacement, request), waiting);
  if (old || replacement || !instruction) {
    throw new UserError("Give either instruction, or all three of path, old and new.");
  }
  const { text, found } = checkAndRedact("instruction", instruction, request);
  const note = { intent: "update" as const, text, ...hints(request, path) };
  const warnings = isRemoval(text, []) ? [WHAT_REMAINS] : [];
  return saveAndFile(memory, note, { redacted: found, warnings, wait: request.wait }, waiting);
}

async function saveAndFile(
  memory: Memory,
  note: Note,
  { redacted, warnings, wait = true }: Pick<WriteReply, "redacted" | "warnings"> & WriteOptions,
  waiting: Waiting,
): Promise<WriteReply> {
  const { kb, actor, harness, jobs } = memory;
  const path = notePath(note);
  const capturing = kb.locked(async (commit) => {
    if (kb.read(path) || jobs.isRunning(`file ${path}`)) return {};
    // The same words may have been stored before with no pin.
    const earlier = note.pin ? undefined : earlierFiling(memory, path);
    if (earlier) return { earlier };
    const edits = [{ path, before: null, after: printNote(note, actor, kb.now()) }];
    return { capture: await commit({ actor, summary: "Captured a note", edits }) };
  });
  const { earlier, capture } = await waitForWrite(capturing, waiting);
  const known = { redacted, warnings: [...warnings, ...(capture?.warnings ?? [])] };
  if (note.pin && !capture && kb.read(path)) {
    const project = note.pin === "agent" ? note.project : undefined;
    await pinAsAgent(kb, { path, pinned: true, actor, project });
  }
  const pinned = note.pin && kb.read(path);
  const pinNotice = pinned ? describePin(pinned, pinned.pin) : undefined;
  const inInbox = (state: WriteReply["state"], why: string): WriteReply =>
    writeReply(joinLines(`Saved as ${path}, where search finds it now. ${why}`, pinNotice), {
      state,
      note: path,
      files: [],
      changeId: capture?.id,
      ...known,
    });

  const later = "It stays in the inbox until a later turn or memory_maintain files it.";
  if (earlier) return filedReply(earlier, known, "Already stored. ");
  if (!harness) return inInbox("inbox", `It stays in the inbox. ${NO_HARNESS}`);
  if ((!wait && !memory.resident) || jobs.running >= MAX_BACKLOG) return inInbox("inbox", later);
  const filing = await startFiling(memory, path, wait ? waiting : { deadline: 0 });
  if (!filing) return inInbox("filing", "A worker is filing it. There is no need to send it again.");
  return filing.state === "kept" ? inInbox("inbox", `${later} ${filing.reason}`) : filedReply(filing, known);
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
  { instruction, keepSecrets, workingProject = "" }: Update,
): Promise<WriteReply> {
  const { kb, actor } = memory;
  const keeping = { keepSecrets, before: kb.read(path)?.text };
  const { text, found } = given.trim() ? checkAndRedact("new", given, keeping) : { text: given, found: [] };
  const summary = redact(instruction?.trim() || "Corrected exact text").text;
  const draft = new Draft(kb, { access: "caller", project: workingProject });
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

function filedReply(filing: Filing, known: Pick<WriteReply, "redacted" | "warnings">, lead = ""): WriteReply {
  if (filing.state === "kept") throw new Error("Only a filed note has an outcome to report.");
  const { summary, files, changeId, traceId } = filing;
  const warnings = [...new Set([...known.warnings, ...filing.warnings])];
  const text = joinLines(lead + summary, changeId && printFiles(files, changeId));
  return writeReply(text, { state: "filed", files, changeId, traceId, redacted: known.redacted, warnings });
}

/** What a change did, on one line. */
export function printFiles(files: ChangeHeader["files"], id: string): string {
  const done = files.map(({ path, action }) => `${action}d ${path}`);
  return `Change ${id}: ${clip(done.join(", "), 2000) || "removed the inbox note"}.`;
}

function writeReply(text: string, fields: Omit<WriteReply, "text">): WriteReply {
  const remedy = "If that is no secret, a person can store it with `librarian add` or `update` and --keep-secrets.";
  const redaction = fields.redacted.length > 0 && `${redactionNote(fields.redacted)} ${remedy}`;
  return { text: joinLines(text, redaction, ...fields.warnings), ...fields };
}

/** Waits for a write, which is slow only while another process holds the bundle. It is never given less than 5 s. */
async function waitForWrite<T>(write: Promise<T>, { deadline }: Waiting): Promise<T> {
  const result = await within(write, { deadline: deadline && Math.max(deadline, Date.now() + 5000) });
  if (result === undefined)
    throw new UserError("The bundle is busy, so this is not saved yet. Make the same call again.");
  return result;
}

/** Hints for the worker. A long or malformed one is tidied rather than refused, so that the note is still saved. */
function hints(
  { project, workingProject }: WriteOptions,
  suggestedPath?: string,
): Pick<Note, "project" | "fromProject" | "suggestedPath"> {
  const tidy = (hint?: string): string | undefined => (hint ? clip(oneLine(redact(hint).text), 300) : undefined);
  const fromProject = isSameProject(project, workingProject) ? undefined : workingProject;
  return { project: tidy(project), fromProject: tidy(fromProject), suggestedPath: tidy(suggestedPath) };
}
