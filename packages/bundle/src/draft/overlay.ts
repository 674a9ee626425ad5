import { Database } from "bun:sqlite";
import { forIndex } from "@librarian/base/model-text";
import { SearchIndex } from "@librarian/search";
import { roleOf } from "../index/bundle-index.ts";
import { toDocument } from "../index/document.ts";
import { CONTEXT_PASSAGES } from "../index/search.ts";
import { isSelected } from "../index/selection.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { foldName, type LinkTarget, linkName, linksIn, linkTarget, resolveLink } from "../links.ts";
import { normalizePath } from "../paths.ts";
import { maskedConcept } from "../print/masked.ts";
import type { Concept, ConceptHit, GraphLink, Inventory, SearchQuery } from "../types.ts";

/** A draft's concepts laid over the live bundle, for reading. `null` is a concept that the draft deletes. */
export type Overlay = Map<string, Concept | null>;

export type Lint = Pick<Inventory, "problems" | "orphans" | "brokenLinks">;

/** Searches the draft and the bundle. The draft's hits come first, since scores from two indexes cannot be compared. */
export async function searchOverlay(
  kb: Pick<KnowledgeBase, "search">,
  overlay: Overlay,
  query: SearchQuery,
): Promise<ConceptHit[]> {
  const { hits } = await kb.search({ ...query, exclude: [...overlay.keys(), ...(query.exclude ?? [])] });
  const selected = conceptsOf(overlay).filter((concept) => isSelected(concept, query));
  const drafted = selected.map((concept) => maskedConcept(concept, forIndex));
  if (drafted.length === 0) return hits;
  using db = new Database(":memory:");
  const index = new SearchIndex(db);
  for (const concept of drafted) index.put(toDocument(concept));
  const found = query.text.trim()
    ? (await index.search({ text: query.text, limit: Math.ceil(query.limit / 2), context: CONTEXT_PASSAGES })).hits
    : drafted.map(({ path, description }) => ({
        id: path,
        heading: "",
        text: description,
        offset: 0,
        score: 0,
        context: [],
      }));
  const draftedHits = found.map(({ id, text, ...hit }) => ({
    ...(drafted.find(({ path }) => path === id) as Concept),
    ...hit,
    passage: text,
    stale: [],
  }));
  return [...draftedHits, ...hits].slice(0, query.limit);
}

/** The paths under a folder, sorted. */
export async function listOverlay(kb: KnowledgeBase, overlay: Overlay, folder: string): Promise<string[]> {
  const prefix = normalizePath(folder).replace(/\/?$/, "/");
  const live = await kb.withIndex((index) => index.paths(prefix));
  const drafted = conceptsOf(overlay).map(({ path }) => path);
  return [...live.filter((path) => !overlay.has(path)), ...drafted.filter((path) => path.startsWith(prefix))].sort();
}

/** A lookup of the concepts, live or drafted, that have the same file name as a link's target. */
export async function namesakesIn(kb: KnowledgeBase, overlay: Overlay): Promise<(target: string) => string[]> {
  const drafted = Map.groupBy(conceptsOf(overlay), ({ path }) => linkName(path));
  return kb.withIndex((index) => (target: string) => [
    ...index.linkTable.namesakes(target).filter((path) => !overlay.has(path)),
    ...(drafted.get(linkName(target)) ?? []).map(({ path }) => path),
  ]);
}

/** A lookup of the concepts, live or drafted, that have a link's target as an alias. */
function aliasedIn(kb: KnowledgeBase, overlay: Overlay): Promise<(target: string) => string[]> {
  return kb.withIndex((index) => (target: string) => [
    ...index.linkTable.aliased(target).filter((path) => !overlay.has(path)),
    ...conceptsOf(overlay).flatMap(({ path, aliases }) =>
      aliases.map(foldName).includes(foldName(target)) ? path : [],
    ),
  ]);
}

/** What would be wrong with the bundle once the draft is in it. */
export async function lintOverlay(kb: KnowledgeBase, overlay: Overlay): Promise<Lint> {
  const inventory = await kb.inventory();
  const namesakes = await namesakesIn(kb, overlay);
  const aliased = await aliasedIn(kb, overlay);
  const concepts = conceptsOf(overlay);
  const linksOfEdited = (await Promise.all([...overlay.keys()].map((path) => kb.links(path)))).flat();
  const drafted = concepts.flatMap(({ path, text, bodyStart }) =>
    linksIn(text, bodyStart).flatMap((link) => {
      const wanted = linkTarget(link, path);
      return wanted ? [{ ...wanted, from: path }] : [];
    }),
  );
  const live = [...inventory.brokenLinks, ...linksOfEdited].filter(({ from }) => !overlay.has(from));
  const resolve = (link: LinkTarget & { from: string }): string | null =>
    resolveLink(link, link.from, namesakes(link.target), aliased(link.target));
  const links: GraphLink[] = [
    ...drafted
      .map((link) => ({ ...link, to: resolve(link) }))
      .filter(({ to, optional, mayBeOutside }) => to || !(optional || mayBeOutside)),
    ...live.map((link) => (link.to && overlay.get(link.to) !== null ? link : { ...link, to: resolve(link) })),
  ];
  const linked = new Set(links.flatMap(({ from, to }) => (to && to !== from ? [from, to] : [])));
  const candidates = [
    ...inventory.orphans.filter((path) => !overlay.has(path)),
    ...concepts.filter((concept) => roleOf(concept) === "note").map(({ path }) => path),
  ];
  return {
    problems: [
      ...concepts.flatMap(({ path, problems }) => problems.map((problem) => ({ path, ...problem }))),
      ...inventory.problems.filter(({ path }) => !overlay.has(path)),
    ],
    orphans: candidates.filter((path) => !linked.has(path)),
    brokenLinks: links.filter(({ to }) => to === null),
  };
}

function conceptsOf(overlay: Overlay): Concept[] {
  return [...overlay.values()].filter((concept) => concept !== null);
}
