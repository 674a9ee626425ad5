import type { Concept } from "@librarian/bundle/read-only";
import { terms } from "@librarian/search";
import type { Shown } from "./print-note.ts";
import { withReplacements } from "./replaced.ts";
import { type ScoredNote, scoreNotes } from "./scored-notes.ts";
import type { Listener } from "./types.ts";
import { whyWithheld } from "./withheld.ts";

export const MAX_NOTES = 3;
/** Of a longer text, only this many characters at each end count. */
const END_CHARS = 1500;
/** Once one note is good enough, the others need at least this score, and this share of its score. */
const FURTHER = { words: { least: 0.6, shareOfBest: 0.5 }, meaning: { least: 0.8, shareOfBest: 0.6 } };
/** Two notes say the same when they share this much of their terms. */
const SAME_SHARE = 0.6;

/** A note that the search found, and what became of it. */
export interface Candidate extends Pick<ScoredNote, "path" | "score" | "similarity" | "shared"> {
  chosen: boolean;
  reason: string;
}

export interface Choice {
  notes: Shown[];
  /** Best first. */
  candidates: Candidate[];
}

type Eligible = ScoredNote & { concept: Concept };

/** The few notes that a prompt or an error calls for. Most often there are none. */
export async function chooseNotes(listener: Listener, text: string): Promise<Choice> {
  const query = text.length > 2 * END_CHARS ? `${text.slice(0, END_CHARS)}\n${text.slice(-END_CHARS)}` : text;
  const scored = withReplacements(listener, await scoreNotes(listener, query, FURTHER.words.least));
  const reasons = new Map<string, string>();
  const chosen: Eligible[] = [];
  let needed = 1;
  for (const next of scored) {
    const note = eligible(listener, next, needed);
    if (typeof note === "string") {
      reasons.set(next.path, note);
      continue;
    }
    const newer = chosen.find((other) => supersedes(other, note));
    const older = chosen.find((other) => supersedes(note, other));
    if (newer) {
      reasons.set(note.path, `${newer.path} says the same, and is no older`);
    } else if (older) {
      reasons.set(older.path, `${note.path} says the same, and is newer`);
      chosen[chosen.indexOf(older)] = note;
    } else if (chosen.length === MAX_NOTES) {
      reasons.set(note.path, `${MAX_NOTES} others score higher`);
    } else {
      if (chosen.length === 0) needed = neededBeside(note);
      chosen.push(note);
    }
  }
  const candidates = scored.map(({ path, score, similarity, shared }) => {
    const reason = reasons.get(path);
    return { path, score, similarity, shared, chosen: !reason, reason: reason ?? "it scores high enough" };
  });
  return { notes: chosen.map(({ concept, passages }) => ({ concept, match: { query, passages } })), candidates };
}

/** The note if it may be given, or else why not. */
function eligible(listener: Listener, note: ScoredNote, needed: number): Eligible | string {
  const { score, concept, ignored, replacedBy } = note;
  if (replacedBy) return `${replacedBy} replaces it`;
  if (score < needed) return `it scores under ${needed.toFixed(2)}`;
  if (ignored) return "Git ignores it, and it has no type";
  if (!concept) return "it is gone";
  return whyWithheld(concept, listener) ?? { ...note, concept };
}

/** The score that further notes need, once this one is given. */
function neededBeside({ similarity, score }: ScoredNote): number {
  const { least, shareOfBest } = similarity === undefined ? FURTHER.words : FURTHER.meaning;
  return Math.max(least, shareOfBest * score);
}

/** Whether `a` makes `b` needless: it says the same, is no older, and lacks none of the prompt's terms that `b` holds. */
function supersedes(a: Eligible, b: Eligible): boolean {
  const fitsAsWell = b.shared.every((term) => a.shared.includes(term));
  return fitsAsWell && a.concept.date >= b.concept.date && saysTheSame(a.concept, b.concept);
}

function saysTheSame(a: Concept, b: Concept): boolean {
  const termsOf = ({ body }: Concept): Set<string> => new Set(terms(body.slice(0, 2 * END_CHARS)));
  const inA = termsOf(a);
  const inB = termsOf(b);
  return inA.size > 0 && inA.intersection(inB).size >= SAME_SHARE * inA.union(inB).size;
}
