import type { KnowledgeBase } from "@librarian/bundle";
import type { Graph } from "./wire.ts";

/** Every concept, and the links between them. */
export function graphOf(kb: KnowledgeBase): Promise<Graph> {
  return kb.catalog((catalog) => {
    const survey = catalog.survey();
    const orphans = new Set(survey.orphans);
    const edges = new Map<string, Graph["edges"][number]>();
    for (const { from, to } of catalog.links()) {
      if (to && to !== from) edges.set(`${from}\n${to}`, { source: from, target: to });
    }
    return {
      nodes: catalog
        .find({})
        .map(({ path, title, type }) => ({ path, title, type, orphan: orphans.has(path) || undefined })),
      edges: [...edges.values()],
      brokenLinks: survey.brokenLinks.map(({ from, target }) => ({ from, target })),
    };
  });
}
