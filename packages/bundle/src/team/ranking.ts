import type { BundleIndex } from "../index/bundle-index.ts";
import { isBookText } from "../index/labels.ts";
import { searchIndex } from "../index/search.ts";
import { PROJECT_BOOST } from "../index/selection.ts";
import type { ConceptHit, SearchQuery, SearchResults } from "../types.ts";
import { asPersonal, asTeams, isAboutCheckout, splitSelection } from "./presentation.ts";
import type { Team } from "./team.ts";
import { joinVersions } from "./versions.ts";

/** When hits turn out to be versions of one page, up to this many times the limit are looked at. */
const MAX_WIDENING = 16;

export interface Indexes {
  personal?: BundleIndex;
  team: BundleIndex;
}

/**
 * One ranking over the personal bundle and a checkout. Each index scores as if it also held the other's passages, so
 * a word is not rare just because a collection is small. `stale` is left empty.
 */
export async function searchBoth(indexes: Indexes, team: Team, query: SearchQuery): Promise<SearchResults> {
  const wanted = splitSelection(team, query);
  const [inPersonal, inTeam] = [indexes.personal, indexes.team].map((index) => index?.fullText.statistics(query.text));
  const [personal, teams] = await Promise.all([
    wanted.personal && indexes.personal && searchIndex(indexes.personal, { ...wanted.personal, beside: inTeam }),
    wanted.team && searchCheckout(indexes.team, { ...wanted.team, beside: inPersonal }),
  ]);
  // Everything in a checkout is about its project.
  const boost = isAboutCheckout(team.checkout, query.project, true) ? PROJECT_BOOST : 1;
  const teamHits = (teams?.hits ?? []).map((hit) => ({ ...asTeams(team, hit), score: hit.score * boost }));
  const hits = booksLast(merged(teamHits, personal?.hits.map(asPersonal) ?? []), query.limit);
  const results = [personal, teams].filter((result) => result !== undefined);
  return {
    hits: hits.slice(0, query.limit),
    meaning: results.find(({ meaning }) => meaning !== "used")?.meaning ?? "used",
    filtered: results.length === 0 || results.some(({ filtered }) => filtered),
  };
}

async function searchCheckout(index: BundleIndex, query: SearchQuery): Promise<SearchResults> {
  for (let limit = query.limit; ; limit *= 4) {
    const results = await searchIndex(index, { ...query, limit });
    const hits = joinVersions(results.hits);
    const isEnough = hits.length >= query.limit || results.hits.length < limit;
    if (isEnough || limit >= query.limit * MAX_WIDENING) return { ...results, hits };
  }
}

/** Two rankings as one, by score and then by date. Each keeps its own order, which may depart from its scores. */
function merged(first: ConceptHit[], second: ConceptHit[]): ConceptHit[] {
  const hits: ConceptHit[] = [];
  const rest = [...second];
  for (const hit of first) {
    const isBetter = (other?: ConceptHit): boolean =>
      other !== undefined && (other.score - hit.score || other.date.localeCompare(hit.date)) > 0;
    while (isBetter(rest[0])) hits.push(...rest.splice(0, 1));
    hits.push(hit);
  }
  return [...hits, ...rest];
}

/** Books get a third of the hits, as in one bundle, and more only when too few notes match. */
function booksLast(hits: ConceptHit[], limit: number): ConceptHit[] {
  const books = hits.filter((hit) => hit.owner === "personal" && isBookText(hit));
  const surplus = books.slice(Math.floor(limit / 3));
  return [...hits.filter((hit) => !surplus.includes(hit)), ...surplus];
}
