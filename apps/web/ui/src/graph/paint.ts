import { isCrowded, type Label, placeLabels } from "./labels.ts";
import type { Circle } from "./layout.ts";
import type { Node } from "./network.ts";
import { project, type Scene } from "./scene.ts";

/** With more concepts than this in view, single links are not drawn. */
const MAX_DETAILED = 900;

type Pen = CanvasRenderingContext2D;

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
  const labels = placeLabels(
    pen,
    scene,
    [...visible].filter(([node]) => isLit(node)),
  );
  const named = new Set(labels.flatMap(({ node }) => node ?? []));
  // In a crowd, the dots that have a name stand out, so that each name plainly belongs to one.
  const crowded = isCrowded(scene, visible.size) && named.size > 1 && !hovered && !picked;
  const alphaOf = (node: Node): number => {
    if (!isLit(node)) return 0.14;
    return crowded && !named.has(node) && !node.orphan && !node.missing ? 0.35 : 1;
  };
  paintDots(pen, scene, visible, alphaOf);
  paintLabels(pen, scene, labels);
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
        const a = layout.dots.get(node);
        const b = layout.dots.get(to);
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

function paintDots(pen: Pen, scene: Scene, visible: Map<Node, Circle>, alphaOf: (node: Node) => number): void {
  const { ink, centre, hovered } = scene;
  for (const [node, at] of visible) {
    const alpha = alphaOf(node);
    // Orphans and broken links stay large enough to be seen from afar.
    const size = node.orphan || node.missing ? { ...at, r: Math.max(at.r, scene.picked?.(node) ? 3.5 : 2.2) } : at;
    fill(pen, node.missing ? ink.page : scene.colourOf(node.type), alpha, () => circle(pen, size));
    if (node.missing) stroke(pen, ink.bad, alpha, Math.min(2, size.r * 0.7), () => circle(pen, size));
    if (node.orphan)
      stroke(pen, ink.warn, alpha, Math.min(2, size.r * 0.5), () => circle(pen, { ...size, r: size.r * 1.45 }));
    if (node === centre || node === hovered) stroke(pen, ink.text, 1, 1.5, () => circle(pen, { ...at, r: at.r + 3.5 }));
  }
}

function paintLabels(pen: Pen, { ink }: Scene, labels: Label[]): void {
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  for (const { text, font, x, y, half, node } of labels) {
    fill(pen, ink.page, 0.85, () => pen.roundRect(x - half, y - 9, half * 2, 18, 5));
    Object.assign(pen, { font, globalAlpha: 1, fillStyle: node?.missing ? ink.bad : ink.text });
    pen.fillText(text, x, y + 0.5);
  }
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
