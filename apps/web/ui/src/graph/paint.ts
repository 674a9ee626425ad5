import { clip } from "@librarian/okf/page";
import { count } from "../kit/format.ts";
import type { Circle, Dot, Layout } from "./layout.ts";
import type { Node } from "./network.ts";

export interface Scene {
  layout: Layout;
  /** From the layout to the screen: scale by `k`, then move. */
  camera: { x: number; y: number; k: number };
  width: number;
  height: number;
  ink: Record<"page" | "subtle" | "line" | "text" | "muted" | "accent" | "warn" | "bad", string>;
  colourOf: (type: string) => string;
  /** The concept whose neighbourhood this is, and the one under the pointer. */
  centre?: Node;
  hovered?: Node;
  /** What the legend has picked out. The rest is faded. */
  picked?: (node: Node) => boolean;
}

/** With more concepts than this in view, single links and names would only be noise. */
const MAX_DETAILED = 900;
const MAX_LABELS = 140;
const FONT = '"Inter Variable", system-ui, sans-serif';

type Pen = CanvasRenderingContext2D;

/** A circle where it is on the screen. Dots grow more slowly than distances, so that zooming in makes room for names. */
export function project({ x, y, r }: Circle, { camera }: Pick<Scene, "camera">): Circle {
  const { k } = camera;
  return { x: x * k + camera.x, y: y * k + camera.y, r: Math.max(1.2, r * Math.min(k, k ** 0.25)) };
}

/** Draws one frame. Only what is in view costs time. */
export function paint(pen: Pen, scene: Scene): void {
  const { layout, width, height, hovered, picked } = scene;
  const visible = new Map<Node, Circle>();
  for (const dot of layout.dots.values()) {
    const at = project(dot, scene);
    if (at.x > -20 && at.y > -20 && at.x < width + 20 && at.y < height + 20) visible.set(dot.node, at);
  }
  const near = hovered && new Set([hovered, ...hovered.to, ...hovered.from]);
  const isLit = (node: Node): boolean => near?.has(node) ?? picked?.(node) ?? true;
  const detailed = visible.size <= MAX_DETAILED;
  pen.clearRect(0, 0, width, height);
  paintClusters(pen, scene, detailed);
  paintLinks(pen, scene, visible, detailed);
  paintDots(pen, scene, visible, isLit);
  paintLabels(pen, scene, visible, isLit);
}

function paintClusters(pen: Pen, scene: Scene, detailed: boolean): void {
  const { layout, ink, camera } = scene;
  for (const { from, to, links } of detailed ? [] : layout.bridges) {
    const weight = Math.sqrt(links / (layout.bridges[0]?.links ?? 1));
    stroke(pen, ink.line, 0.5, 0.5 + 2.5 * weight, () => line(pen, project(from, scene), project(to, scene)));
  }
  const discs = (): void => {
    for (const cluster of layout.clusters) circle(pen, { ...project(cluster, scene), r: cluster.r * camera.k });
  };
  fill(pen, ink.subtle, 1, discs);
  stroke(pen, ink.line, 0.6, 1, discs);
}

function paintLinks(pen: Pen, scene: Scene, visible: Map<Node, Circle>, detailed: boolean): void {
  const { layout, ink, hovered, picked } = scene;
  const sparse = layout.clusters.length === 0;
  const linksOf = (nodes: Iterable<Node>, wanted: (to: Node) => boolean) => (): void => {
    for (const node of nodes) {
      for (const to of node.to.filter(wanted)) {
        const [a, b] = [layout.dots.get(node), layout.dots.get(to)];
        if (a && b) line(pen, project(a, scene), project(b, scene));
      }
    }
  };
  const origins = sparse ? [...layout.dots.keys()] : detailed ? [...visible.keys()] : [];
  const strength = hovered || picked ? 0.3 : origins.length > 80 ? 0.55 : 1;
  stroke(
    pen,
    ink.line,
    strength,
    1,
    linksOf(origins, (to) => !to.missing && (sparse || visible.has(to))),
  );
  pen.setLineDash([4, 4]);
  stroke(
    pen,
    ink.bad,
    hovered ? 0.3 : 0.8,
    1.2,
    linksOf(origins, (to) => Boolean(to.missing)),
  );
  pen.setLineDash([]);
  const lit = hovered ?? scene.centre;
  if (!lit) return;
  const alpha = lit.from.length + lit.to.length > 40 ? 0.3 : 0.75;
  stroke(
    pen,
    ink.accent,
    alpha,
    1.3,
    linksOf([lit], (to) => !to.missing),
  );
  stroke(
    pen,
    ink.accent,
    alpha,
    1.3,
    linksOf(lit.missing ? [] : lit.from, (to) => to === lit),
  );
}

function paintDots(pen: Pen, scene: Scene, visible: Map<Node, Circle>, isLit: (node: Node) => boolean): void {
  const { ink, centre, hovered } = scene;
  const marks = (): void => {
    for (const [node, at] of visible) if (node === centre || node === hovered) circle(pen, { ...at, r: at.r + 3.5 });
  };
  for (const [node, at] of visible) {
    const alpha = isLit(node) ? 1 : 0.14;
    const size = scene.picked?.(node) && (node.orphan || node.missing) ? { ...at, r: Math.max(at.r, 2.5) } : at;
    fill(pen, node.missing ? ink.page : scene.colourOf(node.type), alpha, () => circle(pen, size));
    if (node.missing) stroke(pen, ink.bad, alpha, Math.min(2, size.r * 0.7), () => circle(pen, size));
    if (node.orphan && size.r >= 2.5) {
      stroke(pen, ink.warn, alpha, Math.min(2, size.r * 0.4), () => circle(pen, { ...size, r: size.r * 1.2 + 1.5 }));
    }
  }
  stroke(pen, ink.text, 1, 1.5, marks);
}

/** The most important names first, and none on top of another. */
function paintLabels(pen: Pen, scene: Scene, visible: Map<Node, Circle>, isLit: (node: Node) => boolean): void {
  const { layout, ink, centre, hovered, camera, width } = scene;
  const taken: number[][] = [];
  const place = (text: string, x: number, ys: number[], colour: string, backed: boolean): void => {
    const half = pen.measureText(text).width / 2 + 5;
    const middle = x < 0 || x > width ? x : Math.max(half, Math.min(width - half, x));
    const isFree = (y: number): boolean =>
      taken.every(
        ([left = 0, right = 0, line = 0]) => middle + half < left || middle - half > right || Math.abs(y - line) > 18,
      );
    const y = ys.find(isFree);
    if (y === undefined) return;
    taken.push([middle - half, middle + half, y]);
    fill(pen, ink.page, backed ? 0.92 : 0.78, () => pen.roundRect(middle - half, y - 9, half * 2, 18, 5));
    pen.globalAlpha = 1;
    pen.fillStyle = colour;
    pen.fillText(text, middle, y + 0.5);
  };
  const name = (node: Node, at: Circle, strong: boolean): void => {
    pen.font = `${strong ? "600 13px" : "450 12px"} ${FONT}`;
    const gap = at.r + (strong || node.orphan ? 15 : 11);
    place(
      clip(node.title, strong ? 70 : 32),
      at.x,
      [at.y + gap, at.y - gap],
      node.missing ? ink.bad : ink.text,
      strong,
    );
  };
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  for (const node of new Set([hovered, centre])) {
    const at = node && visible.get(node);
    if (at) name(node, at, true);
  }
  const lit = [...visible].filter(([node]) => isLit(node) && node !== hovered && node !== centre);
  const named =
    lit.length <= MAX_DETAILED * 1.5 && (hovered || lit.length <= 60 || camera.k > 0.5 || layout.clusters.length === 0);
  pen.font = `600 12px ${FONT}`;
  for (const cluster of hovered ? [] : layout.clusters) {
    const at = project(cluster, scene);
    const text = clip(cluster.name, 28) + (cluster.r * camera.k > 70 ? ` · ${count(cluster.size)}` : "");
    place(text, at.x, [named ? at.y - cluster.r * camera.k : at.y], ink.text, true);
  }
  const most = layout.clusters.length > 0 ? MAX_LABELS / 2 : MAX_LABELS;
  for (const [node, at] of named ? lit : []) if (taken.length < most + layout.clusters.length) name(node, at, false);
}

/** The dot nearest to a point of the screen, if it is within a finger's reach. */
export function dotAt(x: number, y: number, scene: Pick<Scene, "camera" | "layout">): Dot | undefined {
  let best: { dot?: Dot; gap: number } = { gap: 8 };
  for (const dot of scene.layout.dots.values()) {
    const at = project(dot, scene);
    const gap = Math.hypot(at.x - x, at.y - y) - at.r;
    if (gap < best.gap) best = { dot, gap };
  }
  return best.dot;
}

function circle(pen: Pen, { x, y, r }: Circle): void {
  pen.moveTo(x + r, y);
  pen.arc(x, y, r, 0, 2 * Math.PI);
}

function line(pen: Pen, from: Circle, to: Circle): void {
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
}

function fill(pen: Pen, colour: string, alpha: number, trace: () => void): void {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  pen.beginPath();
  trace();
  pen.fill();
}

function stroke(pen: Pen, colour: string, alpha: number, width: number, trace: () => void): void {
  pen.strokeStyle = colour;
  pen.globalAlpha = alpha;
  pen.lineWidth = width;
  pen.beginPath();
  trace();
  pen.stroke();
}
