import type { Drawing } from "./diagram-frame.ts";
import { fault } from "./fault.ts";

/** Where the build has put the page in which Mermaid runs. */
declare const DIAGRAM_FRAME: string;

const MAX_SOURCE_CHARS = 50_000;
const TIME_LIMIT_MS = 60_000;
/** A diagram shrinks to fit the page down to this share of its size, and then scrolls. */
const MIN_SCALE = 0.5;
const KEPT_DRAWINGS = 50;

/** The latest drawings by their source. A chat's answer is rendered anew with each word that arrives. */
const drawings = new Map<string, Promise<Drawing>>();
let frame: Promise<HTMLIFrameElement> | undefined;

/** Shows a block of Mermaid as a picture, with its source folded away below. */
export async function showDiagram(block: Element): Promise<void> {
  const drawing = await drawOnce(block.textContent);
  if ("error" in drawing) return block.after(fault(`This diagram cannot be drawn: ${drawing.error}`));
  const picture = Object.assign(new Image(drawing.width), {
    src: `data:image/svg+xml,${encodeURIComponent(drawing.svg.toWellFormed())}`,
    alt: drawing.description || "A diagram. Its source follows.",
  });
  picture.style.minWidth = `${drawing.width * MIN_SCALE}px`;
  const scroller = Object.assign(document.createElement("div"), { tabIndex: 0 });
  scroller.append(picture);
  const source = document.createElement("details");
  const figure = Object.assign(document.createElement("figure"), { className: "diagram" });
  figure.append(scroller, source);
  block.replaceWith(figure);
  source.append(Object.assign(document.createElement("summary"), { textContent: "Source" }), block);
}

function drawOnce(source: string): Promise<Drawing> {
  const drawing = drawings.get(source) ?? draw(source);
  drawings.set(source, drawing);
  if (drawings.size > KEPT_DRAWINGS) drawings.delete(drawings.keys().next().value as string);
  return drawing;
}

/**
 * Mermaid writes HTML and inline styles, which this page's policy forbids. So it runs in a sandboxed frame that can
 * reach neither this page nor the network, and what it draws is only ever shown as an image.
 */
async function draw(source: string): Promise<Drawing> {
  if (source.length > MAX_SOURCE_CHARS) return { error: `it has over ${MAX_SOURCE_CHARS} characters.` };
  frame ??= openFrame();
  const { contentWindow } = await frame;
  const { port1: answers, port2: replyTo } = new MessageChannel();
  contentWindow?.postMessage(source, "*", [replyTo]);
  return new Promise((resolve) => {
    answers.onmessage = ({ data }) => resolve(data);
    setTimeout(resolve, TIME_LIMIT_MS, { error: "Mermaid did not answer. Load the page again." });
  });
}

function openFrame(): Promise<HTMLIFrameElement> {
  const element = document.createElement("iframe");
  element.sandbox.add("allow-scripts");
  Object.assign(element, { src: DIAGRAM_FRAME, className: "diagram-frame", title: "Draws diagrams" });
  document.body.append(element);
  return new Promise((resolve) => element.addEventListener("load", () => resolve(element)));
}
