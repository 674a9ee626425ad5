import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { Maximize, Minus, Plus } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../kit/index.ts";
import { useStore } from "../kit/state/store.ts";
import { theme } from "../shell/theme.tsx";
import { layOut } from "./layout.ts";
import type { Node } from "./network.ts";
import { paint } from "./paint.ts";
import { dotAt, type Scene } from "./scene.ts";

interface Props extends Pick<Scene, "colourOf" | "centre" | "picked"> {
  nodes: Node[];
  /** The picture is fitted to the screen again when this changes, and not when files do. */
  subject: string;
  label: string;
  onChoose: (node: Node) => void;
}

const INKS = {
  page: "page",
  subtle: "subtle",
  line: "line-strong",
  text: "text",

  accent: "accent",
  warn: "warn",
  bad: "bad",
};
const PANS: Record<string, [number, number]> = {
  ArrowLeft: [80, 0],
  ArrowRight: [-80, 0],
  ArrowUp: [0, 80],
  ArrowDown: [0, -80],
};

/** The graph as a picture that can be dragged, pinched and scrolled, or moved with the arrow keys, `+`, `-` and `0`. */
export function GraphCanvas({ nodes, subject, label, onChoose, ...look }: Props) {
  const ref = useRef<HTMLCanvasElement>(null);
  const layout = useMemo(() => layOut(nodes), [nodes]);
  const camera = useMemo(() => zoom<HTMLCanvasElement, unknown>().scaleExtent([0.02, 12]).clickDistance(5), []);
  const state = useRef({ frame: 0, hovered: undefined as Node | undefined, draw: () => {} }).current;
  const canvas = (): HTMLCanvasElement => ref.current as HTMLCanvasElement;

  state.draw = () => {
    if (!ref.current) return;
    const { clientWidth: width, clientHeight: height } = canvas();
    Object.assign(canvas(), { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas().getContext("2d") as CanvasRenderingContext2D;
    pen.scale(devicePixelRatio, devicePixelRatio);
    paint(pen, {
      ...look,
      layout,
      width,
      height,
      camera: zoomTransform(canvas()),
      ink: inkOf(canvas()),
      hovered: state.hovered,
    });
  };
  const redraw = (): void => {
    cancelAnimationFrame(state.frame);
    state.frame = requestAnimationFrame(() => state.draw());
  };
  const hover = (node?: Node): void => {
    if (node === state.hovered) return;
    state.hovered = node;
    canvas().style.cursor = node ? "pointer" : "";
    redraw();
  };
  const fit = (): void => {
    const circles = layout.clusters.length > 0 ? layout.clusters : [...layout.dots.values()];
    const left = Math.min(...circles.map(({ x, r }) => x - r));
    const right = Math.max(...circles.map(({ x, r }) => x + r));
    const top = Math.min(...circles.map(({ y, r }) => y - r));
    const bottom = Math.max(...circles.map(({ y, r }) => y + r));
    const { clientWidth: width, clientHeight: height } = canvas();
    const margin = layout.clusters.length > 0 ? 0.95 : 0.84;
    const k = Math.min(2.2, margin * Math.min(width / (right - left), height / (bottom - top)));
    const centred = zoomIdentity
      .translate(width / 2, height / 2)
      .scale(k)
      .translate(-(left + right) / 2, -(top + bottom) / 2);
    camera.transform(select(canvas()), centred);
  };
  const scale = (factor: number): void => camera.scaleBy(select(canvas()), factor);

  useLayoutEffect(() => {
    select(canvas()).call(camera.on("zoom", redraw));
    const sizes = new ResizeObserver(redraw);
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    sizes.observe(canvas());
    scheme.addEventListener("change", redraw);
    document.fonts.ready.then(redraw);
    return () => {
      sizes.disconnect();
      scheme.removeEventListener("change", redraw);
    };
  }, []);
  useLayoutEffect(fit, [subject]);
  useLayoutEffect(() => hover(undefined), [layout]);
  useStore(theme);
  useEffect(redraw);

  const under = ({ offsetX, offsetY }: MouseEvent): Node | undefined =>
    dotAt(offsetX, offsetY, { layout, camera: zoomTransform(canvas()) })?.node;
  const onClick = (event: MouseEvent): void => {
    const node = under(event);
    // When the dots are too dense to pick one, a click zooms in.
    if (isDistant()) camera.scaleBy(select(canvas()), 3, [event.offsetX, event.offsetY]);
    else if (node) onChoose(node);
  };
  const isDistant = (): boolean => layout.clusters.length > 0 && zoomTransform(canvas()).k < 0.4;
  const onKey = (event: KeyboardEvent): void => {
    const { k } = zoomTransform(canvas());
    const pan = PANS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (pan) camera.translateBy(select(canvas()), pan[0] / k, pan[1] / k);
    else if (/^[-+=]$/.test(event.key)) scale(event.key === "-" ? 1 / 1.5 : 1.5);
    else if (event.key === "0") fit();
    else return;
    event.preventDefault();
  };
  return (
    <div class="graph-stage">
      <canvas
        ref={ref}
        role="img"
        tabIndex={0}
        aria-label={label}
        onPointerMove={(event) => hover(event.buttons || isDistant() ? undefined : under(event))}
        onPointerLeave={() => hover(undefined)}
        onClick={onClick}
        onKeyDown={onKey}
      />
      <div class="graph-zoom">
        <Button icon={Plus} label="Zoom in" onClick={() => scale(1.5)} />
        <Button icon={Minus} label="Zoom out" onClick={() => scale(1 / 1.5)} />
        <Button icon={Maximize} label="Fit to the screen" onClick={fit} />
      </div>
    </div>
  );
}

/** A canvas cannot use the theme's variables, so they are read back as plain colours. */
function inkOf(canvas: HTMLCanvasElement): Scene["ink"] {
  const read = (name: string): string => {
    canvas.style.color = `var(--${name})`;
    return getComputedStyle(canvas).color;
  };
  return Object.fromEntries(Object.entries(INKS).map(([ink, name]) => [ink, read(name)])) as Scene["ink"];
}
