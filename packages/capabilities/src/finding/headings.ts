import { terms, toPassages } from "@librarian/search";
import { FixedIndex, indexDataOf } from "@librarian/search/fixed";
import type { Subtree } from "../reading/sections.ts";
import { synonymsOf } from "./synonyms.ts";

/** A heading that wraps the whole file ranks low, since loading it saves nothing. */
const WRAPPER_WEIGHT = 0.25;

export interface RankedSubtree {
  subtree: Subtree;
  score: number;
  matchedTerms: string[];
}

/** The headings of one file that match a query, best first. Each is judged by its title and its own text. */
export async function rankSubtrees(text: string, subtrees: Subtree[], query: string): Promise<RankedSubtree[]> {
  const ownText = (at: number) => text.slice(subtrees[at]?.contentStart, subtrees[at + 1]?.start);
  const asked = [query, ...synonymsOf(query)].join(" ");
  const documents = subtrees.map(({ text: title, entrypoint }, at) => {
    const passages = toPassages([{ heading: "", text: ownText(at), offset: 0 }]);
    return { id: String(at), title, weight: entrypoint ? 1 : WRAPPER_WEIGHT, passages };
  });
  const index = new FixedIndex(indexDataOf(documents));
  const wanted = index.explain(asked).sort((a, b) => b.idf - a.idf);
  const { hits } = await index.search({ text: asked, limit: 50 });
  return hits.map(({ id, score }) => {
    const subtree = subtrees[Number(id)] as Subtree;
    const held = new Set(terms(`${subtree.text} ${ownText(Number(id))}`));
    return {
      subtree,
      score,
      matchedTerms: wanted
        .map(({ term }) => term)
        .filter((term) => held.has(term))
        .slice(0, 12),
    };
  });
}
