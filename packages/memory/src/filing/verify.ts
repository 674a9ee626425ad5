// Checks, by comparing words, that what a worker wrote holds an inbox note, before the note is removed.

import { type Concept, type Draft, INBOX, isInbox, isPlaybookOrBook } from "@librarian/bundle";
import { type Fields, listOf } from "@librarian/okf";
import { words } from "@librarian/search";
import { citationsIn, conceptAt } from "../query/citations.ts";
import { carryPinAndOrigin } from "./carry.ts";

/** The share of a note's words that some concepts hold, from 0 to 1. */
export function overlap(note: Concept, concepts: Concept[]): number {
  return shareHeld(wordsOf([note.body]), wordsOf(concepts.map(({ text }) => text)));
}

/** Like `overlap`, but 0 unless they hold all its numbers: a note that differs only in a figure is a new fact. */
function coverage(note: Concept, concepts: Concept[]): number {
  const wanted = wordsOf([note.body]);
  const held = wordsOf(concepts.map(({ text }) => text));
  const lacksNumber = wanted.values().some((word) => /\d/.test(word) && !held.has(word));
  return lacksNumber ? 0 : shareHeld(wanted, held);
}

function wordsOf(texts: string[]): Set<string> {
  return new Set(texts.flatMap(words));
}

function shareHeld(wanted: Set<string>, held: Set<string>): number {
  return wanted.size === 0 ? 0 : wanted.intersection(held).size / wanted.size;
}

/** The concepts that a worker's reply says already hold the note. Empty unless they hold at least half of its words. */
export function existingConceptsFor(note: Concept, reply: string, draft: Draft): string[] {
  const named = citationsIn(reply, draft).cited.filter((path) => !path.startsWith(`${INBOX}/`));
  const concepts = named.flatMap((path) => conceptAt(draft.kb, path) ?? []);
  return coverage(note, concepts) >= 0.5 ? named : [];
}

/** Hands a filed note's sources, pin and origin on. `existing` are the concepts that already held it, if any did. */
export function handOn(note: Concept, draft: Draft, existing: string[]): void {
  copySources(note, draft);
  const holders = [...draft.written, ...existing.flatMap((path) => draft.peek(path) ?? [])];
  const concepts = holders.filter(({ path, types }) => !isInbox(path) && !isPlaybookOrBook(types));
  const [closest] = concepts.toSorted((a, b) => overlap(note, [b]) - overlap(note, [a]));
  if (closest) carryPinAndOrigin(note, closest, draft);
}

/** Copies the `sources` of a note that the worker left out to the written concept that is most like the note. */
function copySources(note: Concept, draft: Draft): void {
  const resourcesOf = ({ frontmatter }: Concept): unknown[] =>
    listOf(frontmatter.sources).map((entry) => (entry as Fields | null)?.resource);
  const written = draft.written;
  const missing = listOf(note.frontmatter.sources).filter(
    (entry) => !written.some((concept) => resourcesOf(concept).includes((entry as Fields | null)?.resource)),
  );
  if (missing.length === 0) return;
  const [closest] = written.toSorted((a, b) => overlap(note, [b]) - overlap(note, [a]));
  if (!closest) return;
  const sources = [...listOf(closest.frontmatter.sources), ...missing];
  draft.markRead(closest, "part");
  draft.patch(closest.path, { frontmatter: { sources } }, "Cited its sources");
}

/**
 * Deletes from the draft each note whose words are in what the worker wrote or cited, and returns their paths. The
 * caller must drop the edits to every other inbox note.
 */
export function removeFiledNotes(notes: Concept[], draft: Draft, reply: string): Set<string> {
  const filed = notes.filter((note) => {
    if (draft.secretOnlyIn(note)) return false;
    const deleted = draft.peek(note.path) === null;
    const covered = coverage(note, draft.written);
    const corrected =
      note.frontmatter.intent === "update" && draft.written.length + draft.deleted.length > notes.length;
    return deleted ? covered >= 0.3 || corrected || existingConceptsFor(note, reply, draft).length > 0 : covered >= 0.8;
  });
  for (const note of filed) {
    handOn(note, draft, existingConceptsFor(note, reply, draft));
    draft.markRead(note, "whole");
    if (draft.peek(note.path)) draft.delete(note.path, "Filed");
  }
  return new Set(filed.map(({ path }) => path));
}
