import type { Waiting } from "@librarian/base/jobs";
import { redact } from "@librarian/base/secrets/redact";
import { clip, oneLine } from "@librarian/base/text";
import { agentPin, isSameProject } from "@librarian/bundle";
import { readBudget } from "../budget.ts";
import { checkAndRedact, joinLines, refuseInsideWorker } from "../input.ts";
import { describePin, pinAsAgent } from "../recall/pins.ts";
import type { Filing, Memory } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { capture, similarNoteHint } from "./capture.ts";
import { startFiling } from "./filing.ts";
import { type Note, notePath } from "./inbox.ts";
import type { Caller } from "./marks.ts";
import { printFiles, type WriteReply, waitForWrite, writeReply } from "./reply.ts";
import { citeSource, type SourceFolders } from "./sources.ts";

export interface WriteOptions extends Caller {
  /** The project that the note is for. With none, it is global. */
  project?: string;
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
  /** The concepts that this note makes outdated. They are deprecated at once. */
  replaces?: string[];
}

/** With more filings than this under way, a new note waits in the inbox for a later turn. */
const MAX_BACKLOG = 50;

/** Saves a caller's words in the inbox, then has a worker file them. */
export async function add(memory: Memory, addition: Addition, waiting: Waiting = {}): Promise<WriteReply> {
  refuseInsideWorker(memory);
  const { text, found } = checkAndRedact("content", addition.content, addition);
  const named = (addition.sources ?? []).map((text) => (addition.keepSecrets ? { text, found: [] } : redact(text)));
  const cited = named.map((source) => citeSource(memory.notes, source.text.trim(), addition.folders));
  const note = {
    intent: "add" as const,
    text,
    sources: cited.map(({ entry }) => entry),
    replaces: addition.replaces,
    pin: addition.pin ? agentPin(addition, addition.workingProject) : undefined,
    ...hints(addition, addition.suggestedPath),
  };
  const warnings = cited.flatMap(({ warning }) => warning ?? []);
  const redacted = [...found, ...named.flatMap((source) => source.found)];
  return saveAndFile(memory, note, addition, { redacted, warnings }, waiting);
}

export async function saveAndFile(
  memory: Memory,
  note: Note,
  { wait = true, ...caller }: WriteOptions,
  { redacted, warnings }: Pick<WriteReply, "redacted" | "warnings">,
  waiting: Waiting,
): Promise<WriteReply> {
  const { kb, actor, harness, jobs } = memory;
  const path = notePath(note);
  const { earlier, change, remarks } = await waitForWrite(capture(memory, note, caller), waiting);
  const known = { redacted, warnings: [...remarks, ...warnings, ...(change?.warnings ?? [])] };
  if (earlier) return filedReply(earlier, known, "Already stored. ");
  const saved = note.pin && kb.read(path);
  if (saved && saved.pin !== note.pin) {
    const project = note.pin === "agent" ? note.project : undefined;
    await pinAsAgent(kb, { path, pinned: true, actor, project });
  }
  const pinned = note.pin && kb.read(path);
  const pinNotice = pinned ? describePin(pinned, pinned.pin) : undefined;
  const inInbox = async (state: WriteReply["state"], why: string): Promise<WriteReply> => {
    const needsHint = state === "inbox" && note.intent === "add" && !note.replaces?.length;
    const hint = needsHint && (await similarNoteHint(memory, note, caller));
    const lead = `${change ? "Saved" : "Already saved"} as ${path}, where search finds it now.`;
    const fields = { state, note: path, files: [], changeId: change?.id, ...known };
    return writeReply(joinLines(`${lead} ${why}`, hint, pinNotice), fields);
  };

  const later = "It stays in the inbox until a later turn or memory_maintain files it.";
  if (!harness) return inInbox("inbox", `It stays in the inbox. ${NO_HARNESS}`);
  if ((!wait && !memory.resident) || jobs.running >= MAX_BACKLOG) return inInbox("inbox", later);
  const paused = !wait && readBudget(memory).paused;
  if (paused) return inInbox("inbox", `${later} ${paused}`);
  const filing = await startFiling(memory, path, wait ? waiting : undefined);
  if (!filing) return inInbox("filing", "A worker is filing it. There is no need to send it again.");
  return filing.state === "kept" ? inInbox("inbox", `${later} ${filing.reason}`) : filedReply(filing, known);
}

function filedReply(filing: Filing, known: Pick<WriteReply, "redacted" | "warnings">, lead = ""): WriteReply {
  if (filing.state === "kept") throw new Error("Only a filed note has an outcome to report.");
  const { summary, files, changeId, traceId } = filing;
  const warnings = [...new Set([...known.warnings, ...filing.warnings])];
  const text = joinLines(lead + summary, changeId && printFiles(files, changeId));
  return writeReply(text, { state: "filed", files, changeId, traceId, redacted: known.redacted, warnings });
}

/** Hints for the worker. A long or malformed one is tidied rather than refused, so that the note is still saved. */
export function hints(
  { project, workingProject }: WriteOptions,
  suggestedPath?: string,
): Pick<Note, "project" | "fromProject" | "suggestedPath"> {
  const tidy = (hint?: string): string | undefined => (hint ? clip(oneLine(redact(hint).text), 300) : undefined);
  const fromProject = isSameProject(project, workingProject) ? undefined : workingProject;
  return { project: tidy(project), fromProject: tidy(fromProject), suggestedPath: tidy(suggestedPath) };
}
