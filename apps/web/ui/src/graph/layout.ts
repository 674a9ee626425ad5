import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { packSiblings } from "d3-hierarchy";
import { degreeOf, type Node } from "./network.ts";

export interface Circle {
  x: number;
  y: number;
  r: number;
}

export interface Dot extends Circle {
  node: Node;
}

export interface Cluster extends Circle {
  name: string;
  size: number;
}

export interface Layout {
  dots: Map<Node, Dot>;
  /** Only a large graph has these, and the `bridges` that stand for the links between them. */
  clusters: Cluster[];
  bridges: { from: Cluster; to: Cluster; links: number }[];
}

/** The most nodes for a force layout. On a larger graph it is slow and unreadable. */
const MAX_FORCED = 400;
const MAX_CLUSTERS = 120;
const SPACING = 13;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Places nodes. The same graph always gets the same picture. */
export function layOut(nodes: Node[]): Layout {
  return nodes.length <= MAX_FORCED ? byLinks(nodes) : byFolder(nodes);
}

function radiusOf(node: Node, most: number): number {
  return Math.min(most, 4.5 + Math.sqrt(degreeOf(node)) * 1.3);
}

/** A force layout, which places linked concepts near each other. */
function byLinks(nodes: Node[]): Layout {
  const dots = new Map(nodes.map((node) => [node, { node, x: Number.NaN, y: Number.NaN, r: radiusOf(node, 14) }]));
  const all = [...dots.values()];
  const links = all.flatMap((source) =>
    source.node.to.flatMap((node) => (dots.has(node) ? [{ source, target: dots.get(node) as Dot }] : [])),
  );
  const pull = (base: number) => (dot: Dot) => (degreeOf(dot.node) === 0 ? base * 2 : base);
  forceSimulation(all)
    .force("links", forceLink(links).distance(95))
    .force("apart", forceManyBody().strength(-520))
    .force("room", forceCollide(30))
    .force("x", forceX<Dot>().strength(pull(0.06)))
    .force("y", forceY<Dot>().strength(pull(0.08)))
    .alphaDecay(0.035)
    .stop()
    .tick(160);
  return { dots, clusters: [], bridges: [] };
}

/** Each folder is a disc, with its most linked concepts in the middle and its orphans at the rim. */
function byFolder(nodes: Node[]): Layout {
  const groups = [...groupsOf(nodes)].sort((a, b) => b[1].length - a[1].length);
  const discs = packSiblings(
    groups.map(([name, members]) => ({ name, members, r: SPACING * (Math.sqrt(members.length) * 1.1 + 4) })),
  );
  const layout: Layout = { dots: new Map(), clusters: [], bridges: [] };
  const home = new Map<Node, number>();
  discs.forEach(({ name, members, x, y }, disc) => {
    layout.clusters.push({ name, size: members.length, x, y, r: SPACING * (Math.sqrt(members.length) + 1.2) });
    members.forEach((node, rank) => {
      const distance = SPACING * Math.sqrt(rank + 0.5);
      const angle = rank * GOLDEN_ANGLE;
      layout.dots.set(node, {
        node,
        x: x + distance * Math.cos(angle),
        y: y + distance * Math.sin(angle),
        r: radiusOf(node, 10),
      });
      home.set(node, disc);
    });
  });
  const bridges = new Map<number, Layout["bridges"][number]>();
  for (const [node, here] of home) {
    for (const there of node.to.map((other) => home.get(other) ?? here).filter((disc) => disc !== here)) {
      const key = Math.min(here, there) * discs.length + Math.max(here, there);
      const bridge = bridges.get(key) ?? {
        from: layout.clusters[here] as Cluster,
        to: layout.clusters[there] as Cluster,
        links: 0,
      };
      bridge.links++;
      bridges.set(key, bridge);
    }
  }
  layout.bridges = [...bridges.values()].sort((a, b) => b.links - a.links).slice(0, discs.length * 2);
  return layout;
}

/** Groups by folder, at the deepest level that gives few enough groups to label. With no folders, by type. */
function groupsOf(nodes: Node[]): Map<string, Node[]> {
  const concept = (node: Node): Node => (node.missing ? (node.from[0] ?? node) : node);
  const atDepth = (depth: number) => (node: Node) =>
    concept(node).path.split("/").slice(1, -1).slice(0, depth).join("/") || "/";
  for (const depth of [3, 2, 1]) {
    const groups = Map.groupBy(nodes, atDepth(depth));
    if (groups.size > 1 && groups.size <= (depth === 1 ? MAX_CLUSTERS * 3 : MAX_CLUSTERS)) return groups;
  }
  return Map.groupBy(nodes, (node) => concept(node).type || "No type");
}
