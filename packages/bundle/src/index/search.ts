import type { Hit, Query } from "@librarian/search";
import type { ConceptHit, Entry, SearchQuery, SearchResults } from "../types.ts";
import type { BundleIndex } from "./bundle-index.ts";
import { BOOK_LABEL, isBookText, RESERVED_LABEL } from "./labels.ts";
import { resolveSelection } from "./selection.ts";
import { correctionsBeside, newerNotesFirst } from "./waiting-notes.ts";

/** How many of a concept's passages its evidence is chosen from. */
export const CONTEXT_PASSAGES = 4;

/** Ranks the bundle's passages. `staleness` says why a concept may be out of date. */
export async function searchIndex(
  index: BundleIndex,
  query: SearchQuery,
  staleness: (entry: Entry) => string[] = () => [],
): Promise<SearchResults> {
  const { text, limit, perDocument, beside } = query;
  const { filter: selected, period, boost } = resolveSelection(query);
  const filtered = selected.all.length > 0 || selected.any.length > 0 || period !== undefined;
  if (!text.trim()) {
    const hits = index.find(query, limit).map((entry) => ({
      ...entry,
      heading: "",
      offset: 0,
      score: 0,
      passage: entry.description,
      context: [],
      stale: staleness(entry),
    }));
    return { hits: correctionsBeside(hits), meaning: "used", filtered };
  }

  const toConceptHits = (hits: Hit[]): ConceptHit[] => {
    const entries = index.entriesOfHits(hits.map(({ id }) => id));
    return hits.flatMap(({ id, text: passage, ...hit }) => {
      const entry = entries.get(id);
      return entry ? [{ ...entry, ...hit, passage, stale: staleness(entry) }] : [];
    });
  };
  const none = query.withReserved ? selected.none : [...selected.none, RESERVED_LABEL];
  const filter = { ...selected, none, ids: period && index.datedIn(period) };
  const request: Query = {
    text,
    filter,
    limit,
    perDocument,
    boost,
    beside,
    favourPhrase: true,
    context: CONTEXT_PASSAGES,
  };
  const results = await index.fullText.search(request);
  let hits = toConceptHits(results.hits);
  const books = hits.filter(isBookText);
  const placesForBooks = Math.floor(limit / 3);
  if (books.length > placesForBooks && filter.any.length === 0) {
    // Books get a third of the hits, and more only when too few notes match.
    const withoutBooks = await index.fullText.search({
      ...request,
      filter: { ...filter, none: [...filter.none, BOOK_LABEL] },
    });
    const notes = toConceptHits(withoutBooks.hits).slice(0, limit - placesForBooks);
    const keptBooks = books.slice(0, limit - notes.length);
    hits = [...notes, ...keptBooks].sort((a, b) => b.score - a.score);
  }
  const ordered = replacementsFirst(index, newerNotesFirst(index, hits, text));
  return { hits: correctionsBeside(ordered), meaning: results.meaning, filtered };
}

/** Moves a deprecated concept below the best current one that it is linked with. */
function replacementsFirst(index: BundleIndex, hits: ConceptHit[]): ConceptHit[] {
  const ordered = [...hits];
  for (const old of hits.filter((hit) => hit.status === "deprecated")) {
    const linked = new Set(index.links(old.path).flatMap((link) => [link.from, link.to]));
    const replacement = ordered.findIndex((hit) => hit.status !== "deprecated" && linked.has(hit.path));
    const at = ordered.indexOf(old);
    if (replacement <= at) continue;
    ordered.splice(at, 1);
    ordered.splice(replacement, 0, old);
  }
  return ordered;
}
