import { editBytes } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { clip, oneLine } from "@librarian/base/text";
import type { Edit } from "@librarian/bundle";
import { instant, replaceBody } from "@librarian/okf";
import { withFields } from "../concept-file.ts";
import { byteLength } from "../help/budget.ts";
import { listedName, similarNames } from "../names.ts";
import { withoutSecrets } from "../secrets.ts";
import type { ServerStore } from "../server-store.ts";
import type { Note, Server, Stored } from "../types.ts";
import { identityOf, noteContent, noteName } from "./note-file.ts";

export interface NoteRequest extends Pick<Note, "kind" | "basis" | "claim" | "tool" | "topic"> {
  server: string;
  tags?: string[];
  allow_duplicate?: boolean;
}

const MAX_CLAIM_BYTES = 8 * 1024;
const MAX_LABEL_CHARS = 200;
const MAX_TAGS = 50;

/** Files a note. Observing again what is inferred or possibly stale confirms that note instead. */
export function fileNote(store: ServerStore, request: NoteRequest): Promise<string> {
  const { clean, notice } = withoutSecrets(checkNote(request));
  return store.kb.locked(async (commit) => {
    const server = await store.serverOrNew(request.server);
    const note = { ...clean, tool: clean.tool && listedName(server, clean.tool) };
    const subject = `${server.name}${note.tool ? `/${note.tool}` : ""}`;
    const duplicates = server.notes.filter((other) => identityOf(other) === identityOf(note));
    if (duplicates.length > 0 && !request.allow_duplicate) {
      const edits = confirmations(store, note, duplicates);
      const reply = `Confirmed ${edits.map(({ path }) => path).join(", ")}: it is now observed and current. ${notice}`;
      return store.save(`Confirm a note on ${subject}`, edits, reply.trim(), commit);
    }
    const edit = store.edit(noteContent(server.name, note), freePath(store, server, note));
    const reply = [`Noted for ${subject} in ${edit.path}.`, notice, unknownToolWarning(server, note.tool)]
      .filter(Boolean)
      .join("\n");
    return store.save(`Note on ${subject}: ${clip(oneLine(note.claim), 80)}`, [edit], reply, commit);
  });
}

/**
 * The edits that confirm the inferred or possibly stale duplicates of a note, and give them its wording, topic and
 * tags. Throws a `UserError` if there is none to confirm.
 */
function confirmations(store: ServerStore, note: Note, duplicates: Stored<Note>[]): Edit[] {
  const shown = duplicates.filter((duplicate) => !duplicate.deprecated);
  const unconfirmed =
    note.basis === "observed" ? shown.filter((duplicate) => duplicate.basis === "inferred" || duplicate.stale) : [];
  if (unconfirmed.length === 0) {
    const original = shown[0]?.path ?? `${duplicates[0]?.path}, which is marked deprecated and not shown`;
    throw new UserError(
      `That note is a duplicate of ${original}. To file it again, pass allow_duplicate=true.`,
      "conflict",
    );
  }
  const generated = { by: store.actor, at: instant(store.kb.now()) };
  return unconfirmed.map(({ path, bytes, tags, claim }) => {
    const added = note.tags.filter((tag) => !tags.includes(tag));
    const labels = { ...(note.topic && { topic: note.topic }), ...(added.length > 0 && { tags: [...tags, ...added] }) };
    // Duplicates may differ in case, and that may be the correction: `userId` for `userID`.
    const worded = claim === note.claim ? bytes : editBytes(bytes, (text) => replaceBody(text, note.claim));
    const after = withFields(worded, { ...labels, basis: "observed", possibly_stale: null, generated });
    return { path, before: bytes, after };
  });
}

/** A path for a note that no file has, nor any of `taken`. */
export function freePath(store: ServerStore, server: Server, note: Note, taken = new Set<string>()): string {
  for (let copy = 1; ; copy++) {
    const path = store.pathFor(server, `notes/${noteName(note, copy)}`);
    if (!taken.has(path) && !store.kb.readFile(path)) return path;
  }
}

/** The note, tidied. Throws a `UserError` if it is empty or over a limit. */
export function checkNote({ kind, basis, claim, tool = "", topic = "", tags = [] }: Omit<NoteRequest, "server">): Note {
  if (!claim.trim()) throw new UserError("The claim is empty. Say in a sentence what you learned.");
  if (byteLength(claim) > MAX_CLAIM_BYTES) {
    throw new UserError(
      `The claim is over ${MAX_CLAIM_BYTES / 1024} KiB. Shorten it, or put the detail in a manifest's topic.`,
    );
  }
  if (tags.length > MAX_TAGS || [tool, topic, ...tags].some((label) => label.length > MAX_LABEL_CHARS)) {
    throw new UserError(
      `Give at most ${MAX_TAGS} tags, and keep tool, topic and each tag within ${MAX_LABEL_CHARS} characters.`,
    );
  }
  const labels = { tool: oneLine(tool) || undefined, topic: oneLine(topic) || undefined };
  return { kind, basis, claim: claim.trim(), ...labels, tags: [...new Set(tags.map(oneLine).filter(Boolean))] };
}

function unknownToolWarning({ name, list }: Server, tool?: string): string {
  const names = list?.tools.map((known) => known.name) ?? [];
  if (!list) return `${name} has no tool list yet. If you meant another server, librarian_list shows the names.`;
  if (!tool || names.includes(tool)) return "";
  const similar = similarNames(tool, names, 3);
  return `${name} lists no tool of that name.${similar.length > 0 ? ` It has ${similar.join(", ")}.` : ""}`;
}
