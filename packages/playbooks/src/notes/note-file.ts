import { withEol } from "@librarian/base/encoding";
import { sha256 } from "@librarian/base/hash";
import { clip, oneLine } from "@librarian/base/text";
import type { Concept } from "@librarian/bundle";
import { type FileContent, textField } from "../concept-file.ts";
import { nameKey, slug } from "../names.ts";
import { NOTE_KINDS, type Note, TYPES } from "../types.ts";

/** A note as a concept. Only its body holds the claim, so that correcting the body leaves the old claim nowhere. */
export function noteContent(server: string, note: Note): FileContent {
  const { tool, topic, kind, basis, tags, stale, claim } = note;
  return {
    type: TYPES.note,
    server,
    defaults: { title: noteTitle(server, note) },
    fields: { tool, topic, kind, basis, tags: tags.length > 0 ? tags : undefined, possibly_stale: stale },
    body: claim,
  };
}

export function noteTitle(server: string, { tool, kind }: Note): string {
  return clip(oneLine(`${server}${tool ? `/${tool}` : ""}: ${kind.replace("_", " ")}`), 100);
}

/**
 * Reads a note. One that a person wrote with no `kind` or `basis` is an observed tip, and with no body its description
 * or title is its claim. One that Librarian wrote and a person emptied has no claim.
 */
export function readNote({ frontmatter, body, ...meta }: Concept): Note {
  const field = (name: string) => textField(frontmatter, name)?.trim() || undefined;
  const stale = field("possibly_stale");
  return {
    kind: NOTE_KINDS.find((kind) => kind === field("kind")?.toLowerCase()) ?? "tip",
    basis: field("basis")?.toLowerCase() === "inferred" ? "inferred" : "observed",
    claim: withEol(body).trim() || (field("format") ? "" : meta.description || meta.title),
    tool: field("tool"),
    topic: field("topic"),
    tags: meta.tags,
    filedAt: meta.changedAt,
    stale: stale === "false" ? undefined : stale === "true" ? "the tool's arguments changed" : stale,
    deprecated: meta.status === "deprecated",
  };
}

/** A claim without the differences that carry no meaning: case, spacing and the final stop. */
export function plainClaim(claim: string): string {
  return nameKey(oneLine(claim)).replace(/[ .!。]+$/, "");
}

/** What makes two notes on one server the same note. */
export function identityOf(note: Note): string {
  return JSON.stringify([note.tool ?? "", note.kind, plainClaim(note.claim)]);
}

/** The same note always gets the same file name, so two processes that file it at once cannot both succeed. */
export function noteName(note: Note, copy = 1): string {
  return `${slug(`${note.tool ?? ""} ${note.kind}`)}-${sha256(identityOf(note)).slice(0, 8)}${copy > 1 ? `-${copy}` : ""}.md`;
}
