import { rmSync } from "node:fs";
import { encode } from "@librarian/base/encoding";
import { sha256 } from "@librarian/base/hash";
import { type Release, tryLock } from "@librarian/base/lock";
import { clip, oneLine } from "@librarian/base/text";
import { type Concept, type Draft, INBOX, type KnowledgeBase, stateFolder } from "@librarian/bundle";
import { pendingProposal } from "@librarian/bundle/proposals";
import { type Fields, instant, listOf, printConcept } from "@librarian/okf";
import { words } from "@librarian/search";
import { citationsIn, conceptAt } from "../query/citations.ts";

/** A caller's words, on their way into the bundle. */
export interface Note {
  intent: "add" | "update";
  text: string;
  project?: string;
  suggestedPath?: string;
  /** Entries for `sources`, with their hashes. */
  sources?: Fields[];
}

/** The same words from the same project get the same path, so a retried call is stored once. */
export function notePath({ intent, text, project, sources = [] }: Note): string {
  const opening = text.slice(0, 200).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const slug = (opening.match(/[a-z0-9]+/g) ?? ["note"]).slice(0, 6).join("-").slice(0, 50);
  const identity = JSON.stringify([intent, text.trim(), project ?? "", sources.map(({ resource }) => resource)]);
  return `${INBOX}/${slug}-${sha256(identity).slice(0, 12)}.md`;
}

export function printNote(
  { intent, text, project, suggestedPath, sources }: Note,
  actor: string,
  now: Date,
): Uint8Array {
  const fields = {
    type: "Inbox Note",
    title: clip(oneLine(text.slice(0, 400)), 80),
    status: "draft",
    generated: { by: actor, at: instant(now) },
    intent,
    ...(project && { project }),
    ...(suggestedPath && { suggested_path: suggestedPath }),
    ...(sources?.length && { sources }),
  };
  return encode(printConcept(fields, text));
}

/** A note as a prompt holds it. It counts as read when all of it fits in `maxChars`. */
export function noteForPrompt(note: Concept, draft: Draft, maxChars = Number.POSITIVE_INFINITY): Fields {
  const { intent = "add", suggested_path, sources } = note.frontmatter;
  const text = note.body.trim();
  if (text.length <= maxChars) draft.markRead(note, "whole");
  const about = { path: note.path, written: note.date, intent, project: note.project, suggested_path, sources };
  return { ...about, text: text.length <= maxChars ? text : `${clip(text, maxChars)} [cut short]` };
}

/** Inbox notes that are this run's alone to file, across processes, until `release`. */
export interface Claim {
  notes: Concept[];
  release: Release;
}

/** Claims the first `limit` of these notes that no run and no pending proposal has. */
export function claimNotes(kb: KnowledgeBase, paths: string[], limit: number): Claim {
  const held: { note: Concept; release: Release }[] = [];
  for (const path of paths) {
    if (held.length === limit) break;
    const file = `${stateFolder(kb.root)}/claims/${sha256(path).slice(0, 24)}`;
    const unlock = tryLock(file);
    if (!unlock) continue;
    const release = (): void => {
      // While the note exists, removing its lock file would let two runs each lock a file of that name.
      if (!conceptAt(kb, path)) rmSync(file, { force: true });
      unlock();
    };
    const note = conceptAt(kb, path);
    // Asked only now: a dream stores its proposal before it lets go of its notes.
    if (note && !pendingProposal(kb.root)?.paths.includes(path)) held.push({ note, release });
    else release();
  }
  return {
    notes: held.map(({ note }) => note),
    release() {
      for (const { release } of held.splice(0)) release();
    },
  };
}

/** The share of a note's words that some concepts hold, from 0 to 1. */
export function overlap(note: Concept, concepts: Concept[]): number {
  return shareHeld(wordsOf([note.body]), wordsOf(concepts.map(({ text }) => text)));
}

/** The same, but 0 unless they hold all its numbers: a note that differs from a concept only in a figure is news. */
export function coverage(note: Concept, concepts: Concept[]): number {
  const [wanted, held] = [wordsOf([note.body]), wordsOf(concepts.map(({ text }) => text))];
  return wanted.values().some((word) => /\d/.test(word) && !held.has(word)) ? 0 : shareHeld(wanted, held);
}

function wordsOf(texts: string[]): Set<string> {
  return new Set(texts.flatMap(words));
}

function shareHeld(wanted: Set<string>, held: Set<string>): number {
  return wanted.size === 0 ? 0 : wanted.intersection(held).size / wanted.size;
}

/** The concepts that a worker's reply names as already holding a note's fact, where their words bear that out. */
export function holdersOf(note: Concept, reply: string, draft: Draft): string[] {
  const named = citationsIn(reply, draft).cited.filter((path) => !path.startsWith(`${INBOX}/`));
  const concepts = named.flatMap((path) => conceptAt(draft.kb, path) ?? []);
  return coverage(note, concepts) >= 0.5 ? named : [];
}

/** Gives a note's `sources` to the concept that took its fact, where the worker has not. */
export function carrySources(note: Concept, draft: Draft): void {
  const resourcesOf = ({ frontmatter }: Concept): unknown[] =>
    listOf(frontmatter.sources).map((entry) => (entry as Fields | null)?.resource);
  const written = draft.written;
  const missing = listOf(note.frontmatter.sources).filter(
    (entry) => !written.some((concept) => resourcesOf(concept).includes((entry as Fields | null)?.resource)),
  );
  const [home] = missing.length > 0 ? written.toSorted((a, b) => overlap(note, [b]) - overlap(note, [a])) : [];
  if (!home) return;
  draft.markRead(home, "part");
  draft.patch(
    home.path,
    { frontmatter: { sources: [...listOf(home.frontmatter.sources), ...missing] } },
    "Cited its sources",
  );
}
