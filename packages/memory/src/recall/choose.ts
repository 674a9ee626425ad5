import { type Concept, type ConceptHit, PLAYBOOK_AND_BOOK_TYPES } from "@librarian/bundle/read-only";
import { terms } from "@librarian/search";
import type { Shown } from "./print-note.ts";
import { RelevanceScorer } from "./relevance.ts";
import type { Listener } from "./types.ts";
import { whyWithheld } from "./withheld.ts";

const MAX_NOTES = 3;
const CANDIDATES = 20;
/** Of a longer text, only this many characters at each end count. */
const END_CHARS = 1500;
/** Once one note is good enough, the others need this score: by words alone, and with meaning. */
const FURTHER_SCORE = { words: 0.6, meaning: 0.8 };
/** Two notes say the same when they share this much of their terms. */
const SAME_SHARE = 0.6;

/** A note that the search found, and what became of it. */
export interface Candidate {
  path: string;
  /** 1 is just enough to be given. */
  score: number;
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

/** The few notes that a prompt or an error calls for. Most often there are none. */
export async function chooseNotes(listener: Listener, text: string): Promise<Choice> {
  const query = text.length > 2 * END_CHARS ? `${text.slice(0, END_CHARS)}\n${text.slice(-END_CHARS)}` : text;
  const scored = await scoreHits(listener, query);
  const chosen = new Map<Candidate, Shown>();
  const candidates: Candidate[] = [];
  for (const { hit, score, shared } of scored) {
    const candidate = { path: hit.path, score, shared, chosen: false, reason: "" };
    candidates.push(candidate);
    const further = hit.similarity === undefined ? FURTHER_SCORE.words : FURTHER_SCORE.meaning;
    const needed = chosen.size === 0 ? 1 : further;
    const concept = score < needed ? `it scores under ${needed}` : checkOnDisk(listener, hit);
    if (typeof concept === "string") {
      candidate.reason = concept;
      continue;
    }
    const [twin, twinNote] = [...chosen].find(([, note]) => saysTheSame(note.concept, concept)) ?? [];
    if (twin && twinNote && twinNote.concept.date >= concept.date) {
      candidate.reason = `${twin.path} says the same, and is no older`;
    } else if (!twin && chosen.size === MAX_NOTES) {
      candidate.reason = `${MAX_NOTES} others score higher`;
    } else {
      if (twin) twin.reason = `${hit.path} says the same, and is newer`;
      if (twin) chosen.delete(twin);
      candidate.reason = `it scores ${needed} or more`;
      chosen.set(candidate, { concept, match: { query, passages: hit.context } });
    }
  }
  for (const candidate of chosen.keys()) candidate.chosen = true;
  return { notes: [...chosen.values()], candidates };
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

function saysTheSame(a: Concept, b: Concept): boolean {
  const termsOf = ({ body }: Concept): Set<string> => new Set(terms(body.slice(0, 2 * END_CHARS)));
  const inA = termsOf(a);
  const inB = termsOf(b);
  return inA.size > 0 && inA.intersection(inB).size >= SAME_SHARE * inA.union(inB).size;
}
