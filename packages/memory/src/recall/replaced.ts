import { type Concept, haveSameReaders } from "@librarian/bundle/read-only";
import type { ScoredNote } from "./scored-notes.ts";
import type { Listener } from "./types.ts";
import { whyWithheld } from "./withheld.ts";

/** A sentence in which a note says that it takes the place of something. */
const SAYS_IT_REPLACES = /(?:^|\bthis (?:note )?)(?:replaces|supersedes|overrides the (?:earlier|old))\b/i;
/** A name in backticks that is no ordinary word, such as `retry.Do`. */
const IDENTIFIER = /(?<=`)\w+[_./][^`\s]+(?=`)/g;
/** Only this much of a note is searched for such a sentence. */
const OPENING_CHARS = 1000;

/**
 * The note that takes this one's place in a conversation, though nobody has deprecated it. It lists this one in
 * `replaces`, or it is one of `others` and says so in its text.
 */
export function replacementOf(listener: Listener, old: Concept, others: Concept[] = []): Concept | undefined {
  const replacements = [
    ...listener.bundle.replacing(old.path),
    ...others.filter((other) => saysItReplaces(other, old)),
  ];
  return replacements.find((note) => note.date >= old.date && !whyWithheld(note, listener));
}

/** Marks the notes that are replaced. Each replacement scores at least as well as what it replaces. Best first. */
export function withReplacements(listener: Listener, scored: ScoredNote[]): ScoredNote[] {
  const read = scored.flatMap(({ concept, ignored }) => (concept && !ignored ? [concept] : []));
  const notes = new Map(scored.map((note) => [note.path, note]));
  for (const old of notes.values()) {
    if (!old.concept || whyWithheld(old.concept, listener)) continue;
    const concept = replacementOf(listener, old.concept, read);
    const own = concept && notes.get(concept.path);
    if (!concept || own?.replacedBy === old.path) continue;
    const { path } = concept;
    notes.set(old.path, { ...old, replacedBy: path });
    if (own && own.score >= old.score) continue;
    // It goes to the end, so that it is looked at in its turn: it may be replaced too.
    notes.delete(path);
    notes.set(path, {
      ...old,
      path,
      concept,
      ignored: own?.ignored,
      passages: own?.passages ?? [],
      replacedBy: undefined,
    });
  }
  return [...notes.values()].sort((a, b) => b.score - a.score);
}

/** Whether a later note says that it replaces an identifier which the old one holds. */
function saysItReplaces(note: Concept, old: Concept): boolean {
  if (note.date <= old.date || !haveSameReaders(note, old)) return false;
  const sentences = note.body.slice(0, OPENING_CHARS).split(/[.!?]\s+|\n/);
  const claims = sentences.filter((sentence) => SAYS_IT_REPLACES.test(sentence));
  return claims.flatMap((claim) => claim.match(IDENTIFIER) ?? []).some((name) => old.body.includes(name));
}
