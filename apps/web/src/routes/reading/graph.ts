import type { KnowledgeBase } from "@librarian/bundle";
import type { Graph } from "../api-types.ts";

/** Every concept, and the links between them. */
export function graphOf(kb: KnowledgeBase): Promise<Graph> {
  return kb.withIndex((index) => {
    const inventory = index.inventory();
    const orphans = new Set(inventory.orphans);
    const edges = new Map<string, Graph["edges"][number]>();
    for (const { from, to } of index.links()) {
      if (to && to !== from) edges.set(`${from}\n${to}`, { source: from, target: to });
    }
    return {
      nodes: index
        .find({})
        .map(({ path, title, type }) => ({ path, title, type, orphan: orphans.has(path) || undefined })),
      edges: [...edges.values()],
      brokenLinks: inventory.brokenLinks.map(({ from, target }) => ({ from, target })),
    };
  });
}
