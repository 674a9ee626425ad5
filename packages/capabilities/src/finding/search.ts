import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { type Hit, meaningNote, type Results, snippet, terms } from "@librarian/search";
import type { WordIndex } from "@librarian/search/fixed";
import { fileTypeOf } from "../catalog/content.ts";
import type { ServedCapability } from "../catalog/served.ts";
import { capabilityLabel, FILE_WEIGHTS, isResource, RESOURCE_LABEL } from "./documents.ts";
import { synonymsOf } from "./synonyms.ts";

const MAX_LIMIT = 40;
const RESOURCE_INTENT = 2;
const PHRASE_BONUS = { name: 2, text: 1.25 };
/** A query with more terms than this gets neither the phrase bonus nor the boost for resources. */
const SHORT_QUERY = 12;
const ASKS_FOR_RESOURCES = /\b(r[eé]f[eé]rences?|inspiration|res?sources?|ex[ae]mples?|galler(y|ies)|galeries?)\b/i;

export interface SearchRequest {
  query: string;
  /** 8 unless given, and at most 40. */
  limit?: number;
  /** Ranks the files of this capability, instead of the best file of each. */
  within?: ServedCapability;
}

/** The best passage of one file, and what went into its score. */
export interface Match {
  capability: ServedCapability;
  path: string;
  heading: string;
  text: string;
  score: number;
  fileWeight: number;
  resourceIntent: number;
  phraseBonus: number;
}

export interface Ranking {
  matches: Match[];
  /** The query's terms, and those of its synonyms that the catalog holds. */
  terms: { term: string; idf: number }[];
  meaning: Results["meaning"];
}

/** Ranks the catalog for a query. */
export async function rank(
  index: WordIndex,
  capabilities: ServedCapability[],
  request: SearchRequest,
): Promise<Ranking> {
  const { query, within } = request;
  if (query.trim() === "") throw new UserError("The query is empty. Say in a few words what you need.");
  const limit = Math.min(Math.max(Math.floor(request.limit ?? 8), 1), MAX_LIMIT);
  const phrase = terms(query);
  const synonyms = synonymsOf(query).filter((word) => index.explain(word)[0]?.passages);
  const text = [query, ...synonyms].join(" ");
  const intent = phrase.length <= SHORT_QUERY && ASKS_FOR_RESOURCES.test(query) ? RESOURCE_INTENT : 1;
  const byId = new Map(capabilities.map((capability) => [capability.id, capability]));

  // The phrase bonus may lift a match from below the limit, so more are taken than are shown.
  const wanted = limit + 12;
  const matches = new Map<string, Match>();
  let results: Results;
  let before: number;
  do {
    before = matches.size;
    // One capability's many files must not crowd out the others: each round leaves out those already found.
    const filter = within ? { all: [capabilityLabel(within.id)] } : { none: [...matches.keys()].map(capabilityLabel) };
    const boost = intent === 1 ? [] : [{ label: RESOURCE_LABEL, factor: intent }];
    results = await index.search({ text, filter, boost, limit: 2 * wanted });
    for (const hit of results.hits) {
      const match = matchOf(hit, byId, phrase, intent);
      const key = within ? hit.id : match?.capability.id;
      if (key && match && match.score > (matches.get(key)?.score ?? 0)) matches.set(key, match);
    }
  } while (!within && results.hits.length === 2 * wanted && matches.size < wanted && matches.size > before);
  return {
    matches: [...matches.values()].sort((a, b) => b.score - a.score).slice(0, limit),
    terms: index.explain(text),
    meaning: results.meaning,
  };
}

function matchOf(hit: Hit, byId: Map<string, ServedCapability>, phrase: string[], intent: number): Match | undefined {
  const slash = hit.id.indexOf("/");
  const capability = byId.get(hit.id.slice(0, slash));
  const path = hit.id.slice(slash + 1);
  if (!capability) return undefined;
  const phraseBonus = phrase.length > SHORT_QUERY ? 1 : bonusFor(phrase, { ...hit, capability, path });
  return {
    capability,
    path,
    heading: hit.heading,
    text: hit.text,
    score: hit.score * phraseBonus,
    fileWeight: FILE_WEIGHTS[fileTypeOf(path)],
    resourceIntent: isResource(capability, path) ? intent : 1,
    phraseBonus,
  };
}

type Place = Pick<Match, "capability" | "path" | "heading" | "text">;

function bonusFor(phrase: string[], place: Place): number {
  const exact = phrase.join(" ");
  const { id, name } = place.capability;
  if ([id, name].some((name) => terms(name).join(" ") === exact)) return PHRASE_BONUS.name;
  const holds = (text: string) => ` ${terms(text).join(" ")} `.includes(` ${exact} `);
  return phrase.length > 1 && Object.values(fieldsOf(place)).some(holds) ? PHRASE_BONUS.text : 1;
}

/** The texts in which a match's terms count. */
function fieldsOf({ capability, path, heading, text }: Place) {
  const { name, id, description, tags } = capability;
  const isMain = path === "SKILL.md" || path === "mcp.json";
  const about: Record<string, string> = isMain
    ? { name: `${name} ${id}`, description, tags: tags.join(" ") }
    : { path };
  return { ...about, heading, text };
}

/** Which of the query's terms a match holds and where. `coverage` is their share of the query, by IDF. */
export function evidenceOf(match: Match, asked: Ranking["terms"]) {
  const fields = Object.entries(fieldsOf(match)).map(([name, text]) => ({ name, terms: new Set(terms(text)) }));
  const matched = asked.filter(({ term }) => fields.some((field) => field.terms.has(term)));
  const weigh = (list: Ranking["terms"]) => list.reduce((sum, { idf }) => sum + idf, 0);
  return {
    matched: matched.toSorted((a, b) => b.idf - a.idf),
    coverage: matched.length > 0 ? weigh(matched) / weigh(asked) : 0,
    fields: fields.filter((field) => matched.some(({ term }) => field.terms.has(term))).map(({ name }) => name),
  };
}

/** A ranking as numbered hits. */
export function describeRanking(ranking: Ranking, { query, within }: SearchRequest, diagnostic = false): string {
  const hits = ranking.matches.map((match, at) => {
    const { capability, path, heading, text } = match;
    const { id, description, review } = capability;
    const place = `${path}${heading && ` > ${clip(heading, 100)}`}`;
    const repeated = !within && (text === "" || description.startsWith(text));
    const lines = [
      ...(within ? [] : [`${review === "local" ? "" : `[${review}] `}${clip(description || capability.name, 240)}`]),
      repeated ? place : `${place}: ${snippet(text, query, 200)}`,
      ...(diagnostic ? [diagnose(match, ranking)] : []),
    ];
    return [`${at + 1}. ${id}`, ...lines.map((line) => `   ${line}`)].join("\n");
  });
  const none = `Nothing in ${within?.id ?? "the catalog"} matches. Try other words.`;
  return [...(hits.length > 0 ? hits : [none]), meaningNote(ranking.meaning)].filter(Boolean).join("\n");
}

function diagnose(match: Match, ranking: Ranking): string {
  const { matched, coverage, fields } = evidenceOf(match, ranking.terms);
  const shown = matched.slice(0, 8).map(({ term, idf }) => `${clip(term, 24)} (idf ${idf.toFixed(1)})`);
  return [
    `score ${match.score.toPrecision(3)}`,
    `coverage ${coverage.toFixed(2)}`,
    `terms ${shown.join(", ") || "none"}${matched.length > shown.length ? ", …" : ""}`,
    `fields ${fields.join(", ") || "none"}`,
    `file weight ${match.fileWeight}`,
    `resource intent ${match.resourceIntent}`,
    `phrase bonus ${match.phraseBonus}`,
  ].join("; ");
}
