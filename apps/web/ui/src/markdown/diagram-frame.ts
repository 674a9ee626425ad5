// The script of the sandboxed frame in which Mermaid runs. It answers each diagram's source with a `Drawing`.
import { messageOf } from "@librarian/base/errors";

export type Drawing = { svg: string; width: number; description: string } | { error: string };

declare const mermaid: {
  initialize(settings: object): void;
  render(id: string, source: string): Promise<{ svg: string }>;
};

addEventListener("message", async ({ source, data, ports: [replyTo] }) => {
  if (source !== parent) return;
  replyTo?.postMessage(await draw(data).catch((error): Drawing => ({ error: causeOf(error) })));
});

async function draw(source: string): Promise<Drawing> {
  const { svg: html } = await mermaid.render("diagram", source);
  const svg = new DOMParser().parseFromString(html, "text/html").querySelector("svg") as SVGSVGElement;
  const { width, height } = svg.viewBox.baseVal;
  svg.setAttribute("width", `${width}`);
  svg.setAttribute("height", `${height}`);
  const labels = [...svg.querySelectorAll(":scope > title, :scope > desc")];
  const description = labels.map(({ textContent }) => textContent).join(". ");
  // An image must be XML, and Mermaid's labels are HTML.
  return { svg: new XMLSerializer().serializeToString(svg), width, description };
}

function causeOf(error: unknown): string {
  const message = messageOf(error);
  if (!message.startsWith("No diagram type detected")) return message;
  return "its first line names no kind of diagram that Librarian draws, such as flowchart or sequenceDiagram.";
}

// An image can load no font, so the text is measured in one that the machine has.
mermaid.initialize({ startOnLoad: false, suppressErrorRendering: true, fontFamily: "Arial, sans-serif" });
