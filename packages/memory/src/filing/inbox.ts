import { localDay } from "@librarian/base/day";
import { encode } from "@librarian/base/encoding";
import { sha256 } from "@librarian/base/hash";
import { forModel } from "@librarian/base/model-text";
import { redact } from "@librarian/base/secrets/redact";
import { clip, oneLine } from "@librarian/base/text";
import { type Concept, type Draft, INBOX } from "@librarian/bundle";
import { type Fields, instant, type Pin, pinFields, printConcept } from "@librarian/okf";

/** What a caller asked to add or update. It is stored in the inbox until a worker files it. */
export interface Note {
  intent: "add" | "update";
  text: string;
  project?: string;
  /** The project that the agent worked in, when the note is not for that one. */
  fromProject?: string;
  pin?: Pin;
  suggestedPath?: string;
  /** Entries for `sources`, with their hashes. */
  sources?: Fields[];
  /** The paths of the concepts that it makes outdated. */
  replaces?: string[];
}

/**
 * The same words from the same project get the same path, so a retried call is stored once. An update is not named
 * after its words, which may be ones to forget.
 */
export function notePath({ intent, text, project, sources = [] }: Note): string {
  const identity = JSON.stringify([intent, text.trim(), project ?? "", sources.map(({ resource }) => resource)]);
  return `${INBOX}/${intent === "update" ? intent : slugOf(text)}-${sha256(identity).slice(0, 12)}.md`;
}

/** The first words of a text, for a file's name. */
export function slugOf(text: string): string {
  const opening = redact(text).text.slice(0, 200).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (opening.match(/[a-z0-9]+/g) ?? ["note"]).slice(0, 6).join("-").slice(0, 50);
}

export function printNote(
  { intent, text, project, fromProject, pin, suggestedPath, sources, replaces }: Note,
  actor: string,
  now: Date,
): Uint8Array {
  const fields = {
    type: "Inbox Note",
    title: clip(oneLine(redact(text).text.slice(0, 400)), 80),
    status: "draft",
    generated: { by: actor, at: instant(now) },
    intent,
    ...(project && { project }),
    ...(fromProject && { from_project: fromProject }),
    ...(pin && pinFields(pin)),
    ...(suggestedPath && { suggested_path: suggestedPath }),
    ...(sources?.length && { sources }),
    ...(replaces?.length && { replaces }),
  };
  return encode(printConcept(fields, text));
}

/** A note as a prompt holds it. It counts as read when all of it fits in `maxChars`. */
export function noteForPrompt(note: Concept, draft: Draft, maxChars = Number.POSITIVE_INFINITY): Fields {
  const { intent = "add", suggested_path, replaces } = note.frontmatter;
  const text = forModel(note.body.trim());
  if (text.length <= maxChars) draft.markRead(note, "whole");
  const status = note.status === "deprecated" ? "no longer true" : undefined;
  const about = {
    path: note.path,
    written: localDay(note.date),
    intent,
    status,
    project: note.project,
    suggested_path,
    replaces,
  };
  return { ...about, text: text.length <= maxChars ? text : `${clip(text, maxChars)} [cut short]` };
}
