import { Database } from "bun:sqlite";
import { SearchIndex, terms, toPassages } from "@librarian/search";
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
  using db = new Database(":memory:");
  const index = new SearchIndex(db);
  db.transaction(() => {
    for (const [at, { text: title, entrypoint }] of subtrees.entries()) {
      const passages = toPassages([{ heading: "", text: ownText(at), offset: 0 }]);
      index.put({ id: String(at), title, weight: entrypoint ? 1 : WRAPPER_WEIGHT, passages });
    }
  })();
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
