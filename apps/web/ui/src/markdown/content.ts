import DOMPurify from "dompurify";
import { showCallout } from "./callouts.ts";
import { showDiagram } from "./diagrams.ts";
import { showEmbeds } from "./embeds.ts";
import { type Place, resolveLinks } from "./links.ts";
import { typeset } from "./math.ts";
import { NOTE_TAGS } from "./parse.ts";

const MAX_HIGHLIGHTED_CHARS = 50_000;

/** A note's HTML as inert nodes: nothing in them runs, loads or submits. */
export function toContent(html: string, place: Place): DocumentFragment {
  const content = sanitise(html);
  resolveLinks(content, place);
  for (const item of content.querySelectorAll("li")) showTask(item);
  for (const quote of content.querySelectorAll("blockquote")) showCallout(quote);
  for (const scroller of content.querySelectorAll<HTMLElement>("pre, table")) scroller.tabIndex = 0;
  // A footnote's mark stays on the line of the word before it.
  for (const { previousSibling: word } of content.querySelectorAll(".footnote-ref")) {
    if (word instanceof Text) word.data = word.data.replace(/ $/, "\u00a0");
  }
  for (const back of content.querySelectorAll(".footnote-backref")) back.ariaLabel = "Back to the text";
  const formulas = [...content.querySelectorAll("code.math, pre > code.language-math")];
  if (formulas.length > 0) typeset(formulas);
  for (const block of content.querySelectorAll("pre:has(> code.language-mermaid)")) showDiagram(block);
  const code = [...content.querySelectorAll("pre > code[class^=language-]:not(.language-math, .language-mermaid)")];
  if (code.length > 0) highlight(code).catch(() => {});
  showEmbeds(content, place, toContent);
  return content;
}

function sanitise(html: string): DocumentFragment {
  const content = DOMPurify.sanitize(html, {
    RETURN_DOM_FRAGMENT: true,
    ALLOWED_TAGS: [...NOTE_TAGS, "section"],
    ALLOWED_ATTR: [
      "href",
      "title",
      "class",
      "align",
      "colspan",
      "rowspan",
      "open",
      "start",
      "data-anchor",
      "data-wiki",
    ],
    ADD_URI_SAFE_ATTR: ["data-anchor", "data-wiki"],
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
  });
  return content ?? new DocumentFragment();
}

/** The text that a list item starts with. */
function opening(block: Element): Text | undefined {
  const paragraph = block.firstElementChild?.matches("p") ? block.firstElementChild : block;
  return paragraph.firstChild instanceof Text ? paragraph.firstChild : undefined;
}

function showTask(item: Element): void {
  const text = opening(item);
  const mark = /^\[([ xX])\] /.exec(text?.data ?? "");
  if (!text || !mark) return;
  const checked = mark[1] !== " ";
  const box = { type: "checkbox", disabled: true, checked, ariaLabel: checked ? "Done" : "To do" };
  text.data = text.data.slice(4);
  text.before(Object.assign(document.createElement("input"), box));
  item.classList.add("task");
}

async function highlight(blocks: Element[]): Promise<void> {
  const { default: highlighter } = await import("highlight.js/lib/common");
  for (const block of blocks) {
    const language = block.className.slice("language-".length);
    const code = block.textContent ?? "";
    if (!highlighter.getLanguage(language) || code.length > MAX_HIGHLIGHTED_CHARS) continue;
    const { value } = highlighter.highlight(code, { language, ignoreIllegals: true });
    block.replaceChildren(...(sanitise(`<code>${value}</code>`).firstChild?.childNodes ?? []));
  }
}
