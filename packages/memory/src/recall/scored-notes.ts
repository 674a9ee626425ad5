import { forModel } from "@librarian/base/model-text";
import { type Concept, type ConceptHit, isInScope, PLAYBOOK_AND_BOOK_TYPES } from "@librarian/bundle/read-only";
import { type Hit, toPassages } from "@librarian/search";
import { type Relevance, RelevanceScorer } from "./relevance.ts";
import type { Listener } from "./types.ts";

const CANDIDATES = 20;
/** Of a note that has changed since it was indexed, this many characters are scored. */
const RESCORED_CHARS = 20_000;

/** A note that the search found. */
export interface ScoredNote extends Relevance, Pick<ConceptHit, "path" | "similarity" | "ignored"> {
  /** The note as it is on disk. Null when it is gone, or scored too low to be read. */
  concept: Concept | null;
  /** The path of a later note that takes its place. */
  replacedBy?: string;
  /** The parts of it that matched. */
  passages: Hit["context"];
}

/** The notes in scope that match a query, best first. Those that score `least` or more are checked against the disk. */
export async function scoreNotes({ bundle, project }: Listener, query: string, least: number): Promise<ScoredNote[]> {
  const scorer = new RelevanceScorer(query, project, (wanted) => bundle.frequencies(wanted));
  if (!scorer.hasSubject) return [];
  const selection = { project, onlyProject: true, notType: PLAYBOOK_AND_BOOK_TYPES };
  const hits = await bundle.search({ text: query, limit: CANDIDATES, ...selection });
  const unindexed = bundle.unindexed().filter((concept) => isInScope(concept, project));
  const indexed = hits.filter((hit) => !unindexed.some(({ path, hash }) => path === hit.path && hash !== hit.hash));
  const fresh = unindexed
    .filter(({ path }) => !indexed.some((hit) => hit.path === path))
    .map((concept) => ({ path: concept.path, ignored: concept.ignored, concept, ...rescore(scorer, concept) }))
    .filter(({ shared }) => shared.length > 0);
  const notes = indexed.map((hit): ScoredNote => {
    const { path, similarity, ignored } = hit;
    const relevance = scorer.score(namesOf(hit), [hit.description, hit.heading, hit.passage].join("\n"), similarity);
    const concept = relevance.score >= least ? bundle.read(path) : null;
    if (concept && concept.hash !== hit.hash) return { path, ignored, concept, ...rescore(scorer, concept) };
    return { path, similarity, ignored, concept, passages: hit.context, ...relevance };
  });
  return [...notes, ...fresh].sort((a, b) => b.score - a.score);
}

/** Scores a note by the words that it holds now. Nothing of the index's older text may be shown. */
function rescore(scorer: RelevanceScorer, concept: Concept): Relevance & Pick<ScoredNote, "passages"> {
  const body = forModel(concept.body).slice(0, RESCORED_CHARS);
  const parts = toPassages([{ heading: "", text: body, offset: 0 }]).map((passage) => ({
    ...scorer.score(namesOf(concept), `${concept.description}\n${passage.text}`),
    passages: [{ ...passage, share: 1 }],
  }));
  const [best] = parts.sort((a, b) => b.score - a.score);
  return best ?? { ...scorer.score(namesOf(concept), concept.description), passages: [] };
}

function namesOf({ title, aliases }: Pick<Concept, "title" | "aliases">): string {
  return [title, ...aliases].join("\n");
}
