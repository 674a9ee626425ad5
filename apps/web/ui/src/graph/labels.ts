import { clip } from "@librarian/base/text";
import { count } from "../kit/format.ts";
import type { Circle } from "./layout.ts";
import type { Node } from "./network.ts";
import { project, type Scene } from "./scene.ts";

/** A name on the screen, centred on `x` and `y`. One without a `node` is a cluster's. */
export interface Label {
  text: string;
  font: string;
  x: number;
  y: number;
  /** Half its width. */
  half: number;
  node?: Node;
}

const FONT = '"Inter Variable", system-ui, sans-serif';
const PLAIN = `450 12px ${FONT}`;
const STRONG = `600 12.5px ${FONT}`;
/** With more dots than this in view, only clusters are named. */
const MAX_CANDIDATES = 1500;
const MAX_LABELS = 160;

/** Whether there are too many dots in view to name them all. */
export function isCrowded({ layout, width }: Scene, dots: number): boolean {
  return layout.clusters.length > 0 || dots > width / 24;
}

/** Finds room for as many names as stay legible: the most important first, and none on top of another. */
export function placeLabels(pen: CanvasRenderingContext2D, scene: Scene, lit: [Node, Circle][]): Label[] {
  const { layout, centre, hovered, camera, width } = scene;
  const labels: Label[] = [];
  const place = (label: Omit<Label, "y" | "half">, ys: number[], room: number): void => {
    if (label.x < 0 || label.x > width || labels.length === MAX_LABELS) return;
    pen.font = label.font;
    const half = pen.measureText(label.text).width / 2 + 5;
    const x = Math.max(half, Math.min(width - half, label.x));
    const y = ys.find((line) =>
      labels.every((other) => Math.abs(x - other.x) > half + other.half + room || Math.abs(line - other.y) > 18 + room),
    );
    if (y !== undefined) labels.push({ ...label, x, y, half });
  };
  const isStrong = ([node]: [Node, Circle]): boolean => node === hovered || node === centre;
  const crowded = isCrowded(scene, lit.length);
  const name = (entry: [Node, Circle]): void => {
    const [node, at] = entry;
    const strong = isStrong(entry);
    const gap = at.r + (strong || node.orphan ? 15 : 11);
    const label = {
      node,
      x: at.x,
      text: clip(node.title, strong ? 70 : width < 600 ? 20 : lit.length > 20 ? 30 : 48),
      font: strong ? STRONG : PLAIN,
    };
    const sides = crowded ? [at.y + gap] : [at.y + gap, at.y - gap];
    const covered = (y: number): number =>
      lit.filter(([, dot]) => Math.abs(dot.y - y) < dot.r + 9 && Math.abs(dot.x - at.x) < label.text.length * 3.5)
        .length;
    place(
      label,
      sides.sort((a, b) => covered(a) - covered(b)),
      crowded && !strong ? 26 : 0,
    );
  };

  const close = layout.clusters.length === 0 || hovered || lit.length <= 60 || camera.k > 0.6;
  const naming = close && lit.length <= MAX_CANDIDATES;
  lit.filter(isStrong).forEach(name);
  for (const cluster of layout.clusters.filter(({ r }) => !hovered && r * camera.k > 15)) {
    const { x, y } = project(cluster, scene);
    const r = cluster.r * camera.k;
    const text = clip(cluster.name, 28) + (r > 70 ? ` · ${count(cluster.size)}` : "");
    place({ text, font: STRONG, x }, [naming ? y - r : y], 0);
  }
  if (naming) lit.filter((entry) => !isStrong(entry)).forEach(name);
  return labels;
}
