import type { Graph } from "../../../src/routes/api-types.ts";

/** A concept, or with `missing` the target of a broken link. */
export interface Node {
  path: string;
  title: string;
  type: string;
  orphan?: boolean;
  missing?: boolean;
  to: Node[];
  from: Node[];
}

export interface Network {
  /** The most linked first. */
  nodes: Node[];
  byPath: Map<string, Node>;
  /** Concepts of each type, the commonest first. */
  types: [string, number][];
}

/** The most concepts that a neighbourhood shows. */
export const MAX_NEIGHBOURS = 200;

export function degreeOf({ to, from }: Node): number {
  return to.length + from.length;
}

export function toNetwork({ nodes: concepts, edges, brokenLinks }: Graph): Network {
  const byPath = new Map<string, Node>(concepts.map((concept) => [concept.path, { ...concept, to: [], from: [] }]));
  const link = (source?: Node, target?: Node): void => {
    if (!source || !target) return;
    source.to.push(target);
    target.from.push(source);
  };
  for (const { source, target } of edges) link(byPath.get(source), byPath.get(target));
  for (const { from, target } of brokenLinks) {
    if (!byPath.has(target))
      byPath.set(target, { path: target, title: target, type: "", missing: true, to: [], from: [] });
    link(byPath.get(from), byPath.get(target));
  }
  const types = [...Map.groupBy(concepts, ({ type }) => type)].map(([type, all]): [string, number] => [
    type,
    all.length,
  ]);
  return {
    nodes: [...byPath.values()].sort((a, b) => degreeOf(b) - degreeOf(a)),
    byPath,
    types: types.sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])),
  };
}

/** The concepts within `depth` links of one, in either direction. The nearest and most linked come first. */
export function neighbourhood(centre: Node, depth: number): Node[] {
  const found = new Set([centre]);
  for (let step = 0, ring = [centre]; step < depth; step++) {
    ring = [...new Set(ring.flatMap(({ to, from }) => [...to, ...from]))].filter((node) => !found.has(node));
    for (const node of ring.sort((a, b) => degreeOf(b) - degreeOf(a))) found.add(node);
  }
  return [...found];
}
