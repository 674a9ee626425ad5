import type { Hit, Query } from "@librarian/search";
import type { ConceptHit, Entry, SearchQuery, SearchResults } from "../types.ts";
import type { BundleIndex } from "./bundle-index.ts";
import { BOOK_LABEL, label, labelsOf, toFilter } from "./document.ts";

const PROJECT_BOOST = 1.3;

/** Ranks the bundle's passages. `staleness` says why a concept may be out of date. */
export async function searchIndex(
  index: BundleIndex,
  query: SearchQuery,
  staleness: (entry: Entry) => string[],
): Promise<SearchResults> {
  const { text, limit, perDocument, project, exclude = [] } = query;
  const describe = (hits: Hit[]): ConceptHit[] =>
    hits.flatMap(({ id, text: passage, ...hit }) => {
      const entry = index.entry(id);
      return entry ? [{ ...entry, ...hit, passage, stale: staleness(entry) }] : [];
    });
  if (!text.trim()) {
    const newest = index.find(query, limit + exclude.length).filter(({ path }) => !exclude.includes(path));
    const hits = newest.map(({ path, description }) => ({
      id: path,
      heading: "",
      text: description,
      offset: 0,
      score: 0,
    }));
    return { hits: describe(hits.slice(0, limit)), meaning: "used" };
  }

  const filter = { ...toFilter(query), exclude };
  const boost = project ? [{ label: label("project", project), factor: PROJECT_BOOST }] : [];
  const request: Query = { text, filter, limit, perDocument, boost, favourPhrase: true };
  const results = await index.fullText.search(request);
  let hits = describe(results.hits);
  const books = hits.filter((hit) => labelsOf(hit).includes(BOOK_LABEL));
  const share = Math.floor(limit / 3);
  if (books.length > share && filter.any.length === 0) {
    // Books take a third of the places, and more only where no note wants them.
    const notes = describe(
      (await index.fullText.search({ ...request, filter: { ...filter, none: [BOOK_LABEL] } })).hits,
    );
    const kept = notes.slice(0, limit - share);
    hits = [...kept, ...books.slice(0, limit - kept.length)].sort((a, b) => b.score - a.score);
  }
  return { hits: replacementsFirst(index, hits), meaning: results.meaning };
}

/** Moves a deprecated concept below the best current one that it is linked with. */
function replacementsFirst(index: BundleIndex, hits: ConceptHit[]): ConceptHit[] {
  const ordered = [...hits];
  for (const old of hits.filter((hit) => hit.status === "deprecated")) {
    const linked = new Set(index.links(old.path).flatMap((link) => [link.from, link.to]));
    const replacement = ordered.findIndex((hit) => hit.status !== "deprecated" && linked.has(hit.path));
    const at = ordered.indexOf(old);
    if (replacement > at) ordered.splice(replacement, 0, ...ordered.splice(at, 1));
  }
  return ordered;
}
