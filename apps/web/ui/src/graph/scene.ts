import type { Circle, Dot, Layout } from "./layout.ts";
import type { Node } from "./network.ts";

/** All that one frame of the graph depends on. */
export interface Scene {
  layout: Layout;
  /** From the layout to the screen: scale by `k`, then move. */
  camera: { x: number; y: number; k: number };
  width: number;
  height: number;
  ink: Record<"page" | "subtle" | "line" | "text" | "accent" | "warn" | "bad", string>;
  colourOf: (type: string) => string;
  /** The concept whose neighbourhood this is, and the one under the pointer. */
  centre?: Node;
  hovered?: Node;
  /** What the legend has picked out. The rest is faded. */
  picked?: (node: Node) => boolean;
}

/** A circle where it is on the screen. Dots grow more slowly than distances, so that zooming in makes room for names. */
export function project({ x, y, r }: Circle, { camera }: Pick<Scene, "camera">): Circle {
  const { k } = camera;
  return { x: x * k + camera.x, y: y * k + camera.y, r: Math.max(1.2, r * Math.min(k, k ** 0.25)) };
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
