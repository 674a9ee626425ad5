import { words } from "@librarian/search";
import type { Note, Server, Stored } from "../types.ts";
import { plainClaim } from "./note-file.ts";

/** A note that can go, why, and the note that stays in its place. */
export interface Redundant {
  note: Stored<Note>;
  why: string;
  keeper?: Stored<Note>;
}

/** Words that turn a claim into another one, however alike the rest is. */
const CHANGES_MEANING = /\d|^(no|not|never|none|without|cannot|only|always|before|after|true|false|\w+nt|不|无|没)$/;

/** The notes of a server that repeat, or are superseded by, another note or a gotcha of its manifest. */
export function redundantNotes(server: Server): Redundant[] {
  const gotchas = new Set(server.playbook?.manifest.gotchas.map(plainClaim));
  // Observed and current notes go first, so that a note is only ever dropped in favour of one that is kept.
  const rank = (note: Note) => Number(note.basis === "inferred") * 2 + Number(Boolean(note.stale));
  const kept: Stored<Note>[] = [];
  const found: Redundant[] = [];
  for (const note of server.notes.toSorted((a, b) => rank(a) - rank(b))) {
    const comparable = kept.filter((other) => other.tool === note.tool && other.topic === note.topic);
    const [match] = comparable.flatMap((keeper) => {
      const why = whyRedundant(note, keeper);
      return why ? [{ note, why, keeper }] : [];
    });
    if (note.deprecated) found.push({ note, why: "marked deprecated" });
    else if (gotchas.has(plainClaim(note.claim))) found.push({ note, why: "now a gotcha of the manifest" });
    else if (match) found.push(match);
    else kept.push(note);
  }
  return found;
}

function whyRedundant(note: Note, keeper: Note): string | undefined {
  const claim = plainClaim(note.claim);
  const other = plainClaim(keeper.claim);
  if (differInCase(note.claim, keeper.claim)) return undefined;
  if (claim === other) return "a duplicate";
  if (note.kind !== keeper.kind) return undefined;
  const own = new Set(words(claim));
  const theirs = new Set(words(other));
  const agree = ![...own.symmetricDifference(theirs)].some((word) => CHANGES_MEANING.test(word));
  if (agree && own.isSubsetOf(theirs) && own.size >= theirs.size * 0.8 && containsInOrder(claim, other))
    return "a near duplicate";
  const isLater = (keeper.filedAt ?? "") > (note.filedAt ?? "");
  if (isLater && other.startsWith(claim) && /^[\s,.;:]/.test(other.slice(claim.length)))
    return "superseded by a fuller note";
  const sameSubject = own.intersection(theirs).size >= Math.min(own.size, theirs.size) / 2;
  if (isLater && note.stale && !keeper.stale && sameSubject) return "possibly stale, and superseded by a later note";
  return undefined;
}

/** Whether two claims spell a flag or a name in different cases, as `-r` and `-R`, or `userId` and `userID`. */
function differInCase(claim: string, other: string): boolean {
  const [own = [], theirs = []] = [claim, other].map((text): string[] => text.match(/(?<![\w-])-\w+|\w+/g) ?? []);
  const isCode = (word: string): boolean => /^-|[a-z][A-Z]/.test(word);
  return own.some(
    (word) =>
      !theirs.includes(word) &&
      theirs.some((otherWord) => otherWord.toLowerCase() === word.toLowerCase() && [word, otherWord].some(isCode)),
  );
}

/** Whether the other claim has all of this one's words and symbols, in order: "a, not b" is not "b, not a". */
function containsInOrder(claim: string, other: string): boolean {
  const tokensOf = (text: string): string[] => text.match(/\w+|[^\s,.;!`]/gu) ?? [];
  const theirs = tokensOf(other);
  let next = 0;
  return tokensOf(claim).every((token) => {
    next = theirs.indexOf(token, next) + 1;
    return next > 0;
  });
}
