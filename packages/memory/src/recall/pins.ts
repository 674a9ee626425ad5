import { UserError } from "@librarian/base/errors";
import { agentPin, type Concept, Draft, isInboxNote, type KnowledgeBase, waitingPinWarning } from "@librarian/bundle";
import type { Pin } from "@librarian/okf";
import { joinLines } from "../input.ts";
import type { Reply } from "../types.ts";
import { whyWithheld } from "./withheld.ts";

export interface PinnedNote extends Pick<Concept, "path" | "title" | "project" | "hash"> {
  pin: Pin;
  /** What briefs give of it. Show this to a person before they accept a waiting pin. */
  text: string;
  /** Why no brief gives it, whatever its pin. */
  withheld?: string;
}

export interface PinReply extends Reply {
  path: string;
  pin?: Pin;
  changeId?: string;
}

/** Every pinned note, as it is on disk now. Those whose `pin` is `waiting` wait for a person. */
export async function listPins(kb: Pick<KnowledgeBase, "find" | "read">): Promise<PinnedNote[]> {
  const entries = await kb.find({ pinned: true });
  return entries.flatMap((entry) => {
    const concept = kb.read(entry.path);
    if (!concept?.pin) return [];
    const { path, title, project, hash, pin, body, description } = concept;
    const withheld = whyWithheld(concept, { project });
    return { path, title, project, hash, pin, text: body.trim() || description, withheld };
  });
}

/** A person pins a note or unpins it. With the `hash` of the version that they saw, any other version is refused. */
export function pinAsPerson(
  kb: KnowledgeBase,
  request: { path: string; pinned: boolean; actor: string; hash?: string },
): Promise<PinReply> {
  const { path, pinned, actor, hash } = request;
  return changePin(kb, "person", actor, (draft) => {
    const note = hash ? draft.readVersion(path, hash) : noteAt(draft, path);
    // A worker would reword an inbox note, and the pin covers these words. So it becomes a concept as it stands.
    if (pinned && isInboxNote(note) && !note.correction) {
      const frontmatter = { type: "Note", status: null, intent: null, suggested_path: null };
      draft.patch(note.path, { frontmatter }, "Kept as it was written");
    }
    return { note, pin: pinned ? "person" : undefined };
  });
}

/** An agent that works in `project` pins a note or unpins it. A pin beyond that project waits for a person. */
export function pinAsAgent(
  kb: KnowledgeBase,
  request: { path: string; pinned: boolean; actor: string; project?: string },
): Promise<PinReply> {
  const { path, pinned, actor, project } = request;
  return changePin(kb, "caller", actor, (draft) => {
    const note = noteAt(draft, path);
    const allowed = agentPin(note, project);
    if (pinned) return { note, pin: note.pin ?? allowed };
    if (note.pin === "person" || (note.pin === "agent" && allowed !== "agent")) {
      throw new UserError(
        `The pin of ${note.path} is not yours to remove. A person can: librarian pin --remove ${note.path}`,
      );
    }
    return { note, pin: undefined };
  });
}

/** What a pin does, for whoever asked for it. */
export function describePin({ path, project }: Pick<Concept, "path" | "project">, pin: Pin | undefined): string {
  if (!pin) return `${path} is not pinned.`;
  if (pin === "waiting") return waitingPinWarning(path);
  return `${path} is pinned for every conversation${project ? ` in ${project}` : ""}.`;
}

function changePin(
  kb: KnowledgeBase,
  access: "person" | "caller",
  actor: string,
  decide: (draft: Draft) => { note: Concept; pin?: Pin },
): Promise<PinReply> {
  return kb.locked(async (commit) => {
    const draft = new Draft(kb, { access });
    const { note, pin } = decide(draft);
    if (pin && note.status === "deprecated") {
      throw new UserError(`${note.path} is deprecated, and no brief gives such a note. Change its status first.`);
    }
    draft.setPin(note.path, pin);
    const change = await draft.close(actor, `${pin ? "Pinned" : "Unpinned"} ${note.path}`);
    const committed = change.edits.length > 0 ? await commit(change) : undefined;
    const text = joinLines(describePin(note, pin), ...(committed?.warnings ?? []));
    return { text, path: note.path, pin, changeId: committed?.id };
  });
}

function noteAt(draft: Draft, path: string): Concept {
  const note = draft.peek(path);
  if (!note) throw new UserError(`There is no concept ${path}. Search for it first.`, "not-found");
  return note;
}
