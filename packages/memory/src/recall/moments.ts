// What is worth saying at each moment after a conversation's start. Nothing here is logged or remembered.
import { BLOCK_CHARS } from "./block.ts";
import { type Candidate, chooseNotes, MAX_NOTES } from "./choose.ts";
import { printNotes, type Shown } from "./print-note.ts";
import { notesSourcedFrom } from "./sourced-notes.ts";
import type { Item, Listener } from "./types.ts";
import { whyWithheld } from "./withheld.ts";

/** An injection is at most 1,500 characters, with its block. */
const ROOM = 1500 - BLOCK_CHARS;

/** What one file of a playbook warns of. */
export interface Gotcha {
  path: string;
  text: string;
}

export async function forPrompt(
  listener: Listener,
  prompt: string,
): Promise<{ items: Item[]; candidates: Candidate[] }> {
  const { notes, candidates } = await chooseNotes(listener, prompt);
  return { items: printNotes(listener, notes, ROOM), candidates };
}

/** A failed tool's gotchas, then the notes that match its error, for which one place is always left. */
export async function forFailure(listener: Listener, error: string, gotchas: Gotcha[]): Promise<Item[]> {
  const warnings = gotchas.flatMap(({ path, text }): Shown[] => {
    const concept = listener.bundle.read(path);
    // One playbook has gotchas for many tools, and a conversation may need each of them.
    const forThisTool = concept && { ...concept, hash: Bun.hash(text).toString(16) };
    return forThisTool && !whyWithheld(forThisTool, listener) ? [{ concept: forThisTool, text }] : [];
  });
  const { notes } = await chooseNotes(listener, error);
  return printNotes(listener, [...warnings.slice(0, MAX_NOTES), ...notes].slice(0, MAX_NOTES + 1), ROOM);
}

/** The notes that name one of the files as their source. */
export function forEdit(listener: Listener, files: string[], projectRoot: string): Item[] {
  const concepts = notesSourcedFrom(listener, files, projectRoot).slice(0, MAX_NOTES);
  const notes = concepts.map((concept) => ({ concept }));
  return printNotes(listener, notes, ROOM);
}
