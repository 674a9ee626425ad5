import { type Concept, type ConceptHit, PLAYBOOK_AND_BOOK_TYPES } from "@librarian/bundle/read-only";
import { terms } from "@librarian/search";
import type { Shown } from "./print-note.ts";
import { RelevanceScorer } from "./relevance.ts";
import type { Listener } from "./types.ts";
import { whyWithheld } from "./withheld.ts";

export const MAX_NOTES = 3;
const CANDIDATES = 20;
/** Of a longer text, only this many characters at each end count. */
const END_CHARS = 1500;
/** Once one note is good enough, the others need at least this score, and this share of its score. */
const FURTHER = { words: { least: 0.6, shareOfBest: 0.5 }, meaning: { least: 0.8, shareOfBest: 0.6 } };
/** Two notes say the same when they share this much of their terms. */
const SAME_SHARE = 0.6;

/** A note that the search found, and what became of it. */
export interface Candidate {
  path: string;
  /** 1 is just enough to be given. */
  score: number;
  /** From 0 to 1, when meaning was used. */
  similarity?: number;
  /** The stems of the words that it shares with the prompt. */
  shared: string[];
  chosen: boolean;
  reason: string;
}

export interface Choice {
  notes: Shown[];
  /** Best first. */
  candidates: Candidate[];
}

type Scored = Pick<Candidate, "score" | "shared"> & { hit: ConceptHit };
type Checked = Scored & { concept: Concept };

/** The few notes that a prompt or an error calls for. Most often there are none. */
export async function chooseNotes(listener: Listener, text: string): Promise<Choice> {
  const query = text.length > 2 * END_CHARS ? `${text.slice(0, END_CHARS)}\n${text.slice(-END_CHARS)}` : text;
  const scored = await scoreHits(listener, query);
  const reasons = new Map<string, string>();
  let chosen: Checked[] = [];
  let needed = 1;
  for (const next of scored) {
    const { hit, score } = next;
    const concept = score < needed ? `it scores under ${needed.toFixed(2)}` : checkOnDisk(listener, hit);
    if (typeof concept === "string") {
      reasons.set(hit.path, concept);
      continue;
    }
    const note = { ...next, concept };
    const newer = chosen.find((other) => supersedes(other, note));
    const older = chosen.find((other) => supersedes(note, other));
    if (newer) {
      reasons.set(hit.path, `${newer.hit.path} says the same, and is no older`);
    } else if (older) {
      reasons.set(older.hit.path, `${hit.path} says the same, and is newer`);
      chosen = chosen.with(chosen.indexOf(older), note);
    } else if (chosen.length === MAX_NOTES) {
      reasons.set(hit.path, `${MAX_NOTES} others score higher`);
    } else {
      if (chosen.length === 0) needed = neededBeside(next);
      chosen.push(note);
    }
  }
  const candidates = scored.map(({ hit: { path, similarity }, score, shared }) => {
    const reason = reasons.get(path);
    return { path, score, similarity, shared, chosen: !reason, reason: reason ?? "it scores high enough" };
  });
  const notes = chosen.map(({ concept, hit }) => ({ concept, match: { query, passages: hit.context } }));
  return { notes, candidates };
}

/** The score that further notes need, once this one is given. */
function neededBeside({ hit, score }: Scored): number {
  const { least, shareOfBest } = hit.similarity === undefined ? FURTHER.words : FURTHER.meaning;
  return Math.max(least, shareOfBest * score);
}

async function scoreHits({ bundle, project }: Listener, query: string): Promise<Scored[]> {
  const scorer = new RelevanceScorer(query, project, (wanted) => bundle.frequencies(wanted));
  if (!scorer.hasSubject) return [];
  const selection = { project, onlyProject: true, notType: PLAYBOOK_AND_BOOK_TYPES };
  const hits = await bundle.search({ text: query, limit: CANDIDATES, ...selection });
  const scored = hits.map((hit) => {
    const title = [hit.title, ...hit.aliases].join("\n");
    const text = [hit.description, hit.heading, hit.passage].join("\n");
    return { hit, ...scorer.score(title, text, hit.similarity) };
  });
  return scored.sort((a, b) => b.score - a.score);
}

/** A hit's concept as it is now, or why it is not given. */
function checkOnDisk(listener: Listener, hit: ConceptHit): Concept | string {
  if (hit.ignored) return "Git ignores it, and it has no type";
  const concept = listener.bundle.read(hit.path);
  if (concept?.hash !== hit.hash) return "it has changed since it was indexed";
  return whyWithheld(concept, listener) ?? concept;
}

/** Whether `a` makes `b` needless: it says the same, is no older, and lacks none of the prompt's terms that `b` holds. */
function supersedes(a: Checked, b: Checked): boolean {
  const fitsAsWell = b.shared.every((term) => a.shared.includes(term));
  return fitsAsWell && a.concept.date >= b.concept.date && saysTheSame(a.concept, b.concept);
}

function saysTheSame(a: Concept, b: Concept): boolean {
  const termsOf = ({ body }: Concept): Set<string> => new Set(terms(body.slice(0, 2 * END_CHARS)));
  const inA = termsOf(a);
  const inB = termsOf(b);
  return inA.size > 0 && inA.intersection(inB).size >= SAME_SHARE * inA.union(inB).size;
}
