import { editBytes } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { clip, oneLine, plural } from "@librarian/base/text";
import type { Edit } from "@librarian/bundle";
import { instant, replaceBody } from "@librarian/okf";
import { withFields } from "../concept-file.ts";
import { sizeOf } from "../help/fit.ts";
import { listedName, nearest } from "../names.ts";
import { withoutSecrets } from "../secrets.ts";
import type { Shelf } from "../shelf.ts";
import type { Note, Server, Stored } from "../types.ts";
import { identityOf, noteContent, noteName } from "./note-file.ts";
import { redundantNotes } from "./redundant.ts";

export interface NoteRequest extends Pick<Note, "kind" | "basis" | "claim" | "tool" | "topic"> {
  server: string;
  tags?: string[];
  allow_duplicate?: boolean;
}

const MAX_CLAIM_BYTES = 8 * 1024;
const MAX_LABEL_CHARS = 200;
const MAX_TAGS = 50;

/** Files a note. Observing again what is inferred or possibly stale confirms that note instead. */
export function fileNote(shelf: Shelf, request: NoteRequest): Promise<string> {
  const { clean, notice } = withoutSecrets(checked(request));
  return shelf.kb.locked(async (commit) => {
    const server = await shelf.serverOrNew(request.server);
    const note = { ...clean, tool: clean.tool && listedName(server, clean.tool) };
    const subject = `${server.name}${note.tool ? `/${note.tool}` : ""}`;
    const twins = server.notes.filter((other) => identityOf(other) === identityOf(note));
    if (twins.length > 0 && !request.allow_duplicate) {
      const edits = confirmations(shelf, note, twins);
      const reply = `Confirmed ${edits.map(({ path }) => path).join(", ")}: it is now observed and current. ${notice}`;
      return shelf.save(`Confirm a note on ${subject}`, edits, reply.trim(), commit);
    }
    const edit = shelf.edit(noteContent(server.name, note), freePath(shelf, server, note));
    const reply = [`Noted for ${subject} in ${edit.path}.`, notice, doubt(server, note.tool)]
      .filter(Boolean)
      .join("\n");
    return shelf.save(`Note on ${subject}: ${clip(oneLine(note.claim), 80)}`, [edit], reply, commit);
  });
}

/** The edits by which a note confirms its doubtful twins, which gain its wording, topic and tags. With none, it is refused. */
function confirmations(shelf: Shelf, note: Note, twins: Stored<Note>[]): Edit[] {
  const shown = twins.filter((twin) => !twin.deprecated);
  const doubtful = note.basis === "observed" ? shown.filter((twin) => twin.basis === "inferred" || twin.stale) : [];
  if (doubtful.length === 0) {
    const original = shown[0]?.path ?? `${twins[0]?.path}, which is marked deprecated and not shown`;
    throw new UserError(
      `That note is a duplicate of ${original}. To file it again, pass allow_duplicate=true.`,
      "conflict",
    );
  }
  const generated = { by: shelf.actor, at: instant(shelf.kb.now()) };
  return doubtful.map(({ path, bytes, tags, claim }) => {
    const added = note.tags.filter((tag) => !tags.includes(tag));
    const labels = { ...(note.topic && { topic: note.topic }), ...(added.length > 0 && { tags: [...tags, ...added] }) };
    // Twins may differ in case, and that may be the very correction: `userId` for `userID`.
    const worded = claim === note.claim ? bytes : editBytes(bytes, (text) => replaceBody(text, note.claim));
    const after = withFields(worded, { ...labels, basis: "observed", possibly_stale: null, generated });
    return { path, before: bytes, after };
  });
}

/** A path for a note that no file has, nor any of `taken`. */
export function freePath(shelf: Shelf, server: Server, note: Note, taken = new Set<string>()): string {
  for (let copy = 1; ; copy++) {
    const path = shelf.pathFor(server, `notes/${noteName(note, copy)}`);
    if (!taken.has(path) && !shelf.kb.readFile(path)) return path;
  }
}

/** The edits that drop a server's duplicate and superseded notes. Their tags pass to the notes that stay. */
export function compaction(server: Server): { summary: string; reasons: string[]; edits: Edit[] } {
  const redundant = redundantNotes(server);
  const removals = redundant.map(({ note, why }) => ({
    path: note.path,
    before: note.bytes,
    after: null,
    summary: `Drop a note on ${server.name}: ${why}`,
  }));
  const retagged = [...Map.groupBy(redundant, ({ keeper }) => keeper)].flatMap(([keeper, dropped]) => {
    const tags = [...new Set([...(keeper?.tags ?? []), ...dropped.flatMap(({ note }) => note.tags)])];
    if (!keeper || tags.every((tag) => keeper.tags.includes(tag))) return [];
    return [{ path: keeper.path, before: keeper.bytes, after: withFields(keeper.bytes, { tags }) }];
  });
  return {
    summary: `Drop ${plural(redundant.length, "duplicate or superseded note")} on ${server.name}`,
    reasons: redundant.map(({ note, why, keeper }) => `${note.path}: ${why}${keeper ? ` (kept: ${keeper.path})` : ""}`),
    edits: [...removals, ...retagged],
  };
}

function checked({ kind, basis, claim, tool = "", topic = "", tags = [] }: NoteRequest): Note {
  if (!claim.trim()) throw new UserError("The claim is empty. Say in a sentence what you learned.");
  if (sizeOf(claim) > MAX_CLAIM_BYTES) {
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

function doubt({ name, list }: Server, tool?: string): string {
  const names = list?.tools.map((known) => known.name) ?? [];
  if (!list) return `${name} has no tool list yet. If you meant another server, librarian_list shows the names.`;
  if (!tool || names.includes(tool)) return "";
  const similar = nearest(tool, names, 3);
  return `${name} lists no tool of that name.${similar.length > 0 ? ` It has ${similar.join(", ")}.` : ""}`;
}
