// Saving a caller's words in the inbox, which comes before any worker.

import { editBytes } from "@librarian/base/encoding";
import { messageOf, UserError } from "@librarian/base/errors";
import { within } from "@librarian/base/jobs";
import { clip } from "@librarian/base/text";
import { type Committed, type Concept, type Edit, isInboxNote } from "@librarian/bundle";
import { PLAYBOOK_AND_BOOK_TYPES, resembles } from "@librarian/bundle/read-only";
import { instant, listOf, patchFrontmatter } from "@librarian/okf";
import type { Filing, Memory } from "../types.ts";
import { claimNotes } from "./claims.ts";
import { earlierFiling } from "./filing.ts";
import { type Note, notePath, printNote } from "./inbox.ts";
import { type Caller, callerDraft, deprecate } from "./marks.ts";

/** A hint is not worth waiting for a bundle's first index. */
const HINT_WAIT_MS = 1000;

export interface Captured {
  /** The change that saved the note, unless it was there already. */
  change?: Committed;
  /** The same words were filed a moment ago, with this outcome. */
  earlier?: Filing;
  /** A sentence on each concept that the note was to replace. */
  remarks: string[];
}

/** Saves a note, and deprecates what it replaces in the same change. What cannot be replaced does not stop the note. */
export function capture(memory: Memory, note: Note, caller: Caller): Promise<Captured> {
  const { kb, actor, jobs } = memory;
  const path = notePath(note);
  return kb.locked(async (commit) => {
    const draft = callerDraft(memory, caller);
    const remarks = [...new Set(note.replaces)].map((old) => {
      try {
        if (draft.peek(old)?.path === path) return `${path} is this note itself.`;
        return deprecate(draft, old, "Replaced by a newer note", caller);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return `Not replaced: ${messageOf(error)}`;
      }
    });
    const replaces = draft.written.map((concept) => concept.path);
    const edits = replaces.length > 0 ? (await draft.close(actor, "")).edits : [];

    const saved = kb.read(path);
    if (saved) edits.unshift(...(await renew(memory, saved, replaces)));
    else if (!jobs.isRunning(`file ${path}`)) {
      // The same words may have been stored before with no pin, and with nothing to replace.
      const earlier = note.pin || replaces.length > 0 ? undefined : earlierFiling(memory, path);
      if (earlier) return { earlier, remarks };
      edits.unshift({ path, before: null, after: printNote({ ...note, replaces }, actor, kb.now()) });
    }
    const change = edits.length > 0 ? await commit({ actor, summary: "Captured a note", edits }) : undefined;
    return { change, remarks: [...remarks, ...draft.warnings] };
  });
}

/** A sentence that names an older note like this one, and says how to replace it. */
export async function similarNoteHint({ kb }: Memory, note: Note, caller: Caller): Promise<string | undefined> {
  const scope = { project: note.project, onlyProject: true, notType: PLAYBOOK_AND_BOOK_TYPES };
  const text = note.text.slice(0, 2000);
  const search = kb
    .withIndex((index) => index.fullText.tellingWords(text))
    .then((words) => kb.search({ text: words, limit: 3, ...scope, exclude: [notePath(note)] }));
  const results = await within(
    search.catch(() => undefined),
    { deadline: Date.now() + HINT_WAIT_MS },
  );
  const current = results?.hits.filter((hit) => hit.status !== "deprecated" && !hit.correction);
  const similar = current?.find((hit) => resembles(text, hit.passage));
  if (!similar) return undefined;
  const { path, title } = similar;
  const how = caller.byPerson ? `--replaces ${path}` : `replaces: ${JSON.stringify([path])}`;
  return `It resembles ${path} (${JSON.stringify(clip(title, 80))}). If all of that is now outdated, add this again with ${how}. If only a part is, correct that with an update.`;
}

/** Said again after other notes, a waiting note becomes the newest. Said again at once, it is a retry and stays as it is. */
async function renew({ kb, actor }: Memory, saved: Concept, replaces: string[]): Promise<Edit[]> {
  const { path, project, bytes, date, status, frontmatter } = saved;
  const [newest] = await kb.find({ type: "Inbox Note", project, onlyProject: true, exclude: [path] }, 1);
  const isOvertaken = newest !== undefined && newest.date >= date;
  if (!isInboxNote(saved) || (!isOvertaken && status !== "deprecated" && replaces.length === 0)) return [];
  const claim = claimNotes(kb, [path], 1);
  const isBeingFiled = claim.notes.length === 0;
  claim.release();
  if (isBeingFiled) return [];
  // Dates count whole seconds.
  const at = new Date(Math.max(kb.now().getTime(), isOvertaken ? Date.parse(newest.date) + 1000 : 0));
  const replaced = [...new Set([...listOf(frontmatter.replaces), ...replaces])];
  const fields = {
    status: "draft",
    generated: { by: actor, at: instant(at) },
    ...(replaced.length > 0 && { replaces: replaced }),
  };
  return [{ path, before: bytes, after: editBytes(bytes, (text) => patchFrontmatter(text, fields)) }];
}
