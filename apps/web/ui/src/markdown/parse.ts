import MarkdownIt, { type Env, type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";
import { mathSyntax } from "./math-syntax.ts";
import { vaultSyntax } from "./vault-syntax.ts";

export interface Heading {
  level: number;
  text: string;
  anchor: string;
}

/** A text as HTML that is not yet sanitised. A long one comes in parts, so that a book does not stall the page. */
export interface Parsed {
  parts: string[];
  headings: Heading[];
}

const PART_CHARS = 120_000;

/** The HTML that a note may use. Any other tag is shown as the text that it is: `Promise<void>` stays readable. */
export const NOTE_TAGS = `a abbr b blockquote br caption center code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i
  ins kbd li mark ol p pre s samp small span strong sub summary sup table tbody td tfoot th thead tr u ul`.split(/\s+/);

const markdown = new MarkdownIt({ html: true, linkify: true }).use(footnotes).use(mathSyntax).use(vaultSyntax);
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;
markdown.linkify.set({ fuzzyLink: false });
rules.html_block = rules.html_inline = (tokens, at) => plainHtml(tokens[at]?.content ?? "");
rules.image = (tokens, at) => image(String(tokens[at]?.attrGet("src") ?? ""), tokens[at]?.content ?? "");
rules.wiki = (tokens, at) => {
  const { content, info, markup } = tokens[at] as Token;
  return `<a ${markup ? 'class="embed" ' : ""}data-wiki="${escapeHtml(info)}">${escapeHtml(content)}</a>`;
};
rules.tag = (tokens, at) => `<a class="inline-tag">${escapeHtml(tokens[at]?.content ?? "")}</a>`;
// The style sheet shows it only in a vault.
rules.softbreak = () => '<br class="soft">\n';
rules.footnote_caption = (tokens, at) => String(Number(tokens[at]?.meta?.id) + 1);

/** What a link to a heading says after `#`. As on GitHub, and the heading's own text leads to it too. A block's is `^id`. */
export function anchorOf(text: string): string {
  return text
    .normalize("NFC")
    .trim()
    .toLowerCase()
    .replace(/(?!^\^)[^\p{L}\p{N}\p{M}\s_-]/gu, "")
    .replace(/\s/g, "-");
}

/** `title` is shown above the text already, so a first heading that repeats it is dropped. */
export function parse(text: string, title?: string): Parsed {
  const env = {};
  const tokens = markdown.parse(text, env);
  if (tokens[0]?.tag === "h1" && anchorOf(textOf(tokens[1])) === anchorOf(title ?? "")) tokens.splice(0, 3);
  const headings = nameHeadings(tokens);
  return { parts: render(tokens, env), headings };
}

/** The parts of the section or block that an anchor names, or of all the text for "". Undefined for an unknown anchor. */
export function parseSection(text: string, anchor: string): string[] | undefined {
  const env = {};
  const tokens = markdown.parse(text, env);
  nameHeadings(tokens);
  if (!anchor) return render(tokens, env);
  const start = tokens.findIndex((token) => token.attrGet("data-anchor") === anchor);
  const first = tokens[start];
  if (!first) return undefined;
  const rest = tokens.slice(start + 1);
  const endsSection = (token: Token): boolean =>
    token.level < first.level || (token.type === "heading_open" && token.tag <= first.tag);
  const length =
    first.type === "heading_open"
      ? rest.findIndex(endsSection)
      : rest.findIndex(({ level }) => level === first.level) + 1;
  const parts = render([first, ...rest.slice(0, length < 0 ? undefined : length)], env);
  return first.tag === "li" ? parts.map((item) => `<ul>${item}</ul>`) : parts;
}

function render(tokens: Token[], env: Env): string[] {
  for (const cell of tokens.filter((token) => /^t[hd]_open$/.test(token.type) && token.attrs)) {
    cell.attrs = [["align", String(cell.attrGet("style")).replace("text-align:", "")]];
  }
  const parts = split(tokens).map((part) => markdown.renderer.render(part, markdown.options, env));
  // An id in a note could shadow one of the app's.
  return parts.map((html) => html.replace(/(<(?:a|li) [^<>]*?)\bid="fn/g, '$1data-anchor="fn'));
}

/** One line, without a paragraph around it. */
export function parseInline(text: string): Parsed {
  return { parts: [markdown.renderInline(text)], headings: [] };
}

/** Gives each heading an anchor, and a level below the page's own `h1`. */
function nameHeadings(tokens: Token[]): Heading[] {
  const marks = tokens.filter((token) => token.type.startsWith("heading_"));
  const top = marks.reduce((least, token) => Math.min(least, Number(token.tag[1])), 6);
  for (const token of marks) token.tag = `h${Math.min(6, Number(token.tag[1]) - top + 2)}`;
  const seen = new Map<string, number>();
  return tokens.flatMap((token, at) => {
    if (token.type !== "heading_open") return [];
    const text = textOf(tokens[at + 1]);
    const repeats = seen.get(anchorOf(text)) ?? 0;
    seen.set(anchorOf(text), repeats + 1);
    const anchor = anchorOf(text) + (repeats ? `-${repeats}` : "");
    token.attrSet("data-anchor", anchor);
    return [{ level: Number(token.tag[1]) - 1, text, anchor }];
  });
}

function textOf(inline: Token | undefined): string {
  return (inline?.children ?? []).map((child) => (child.type === "html_inline" ? "" : child.content)).join("");
}

/** Cuts between blocks, before a heading where one is near. */
function split(tokens: Token[]): Token[][] {
  const parts: Token[][] = [[]];
  let [size, depth] = [0, 0];
  for (const token of tokens) {
    if (depth === 0 && size > PART_CHARS * (token.type === "heading_open" ? 1 : 1.5)) {
      parts.push([]);
      size = 0;
    }
    parts.at(-1)?.push(token);
    size += token.content.length;
    depth += token.nesting;
  }
  return parts;
}

/** Keeps the tags that a note may use, without their attributes but for a few harmless ones. */
function plainHtml(html: string): string {
  return html.replace(/<!--[\s\S]*?-->|<(\/?)([a-z][a-z0-9]*)(\s[^<>]*|\/)?>|</gi, (all, slash, name, rest = "") => {
    if (all.startsWith("<!--")) return "";
    if (!NOTE_TAGS.includes(name?.toLowerCase())) return escapeHtml(all);
    const kept = rest.match(/\s(?:href|title|align|colspan|rowspan)=(?:"[^"]*"|'[^']*')|\sopen\b/gi) ?? [];
    return `<${slash}${name}${kept.join("")}>`;
  });
}

/** An image stands as a link. Only a file of the bundle is ever loaded in its place. */
function image(source: string, label: string): string {
  return `<a class="image" href="${escapeHtml(source)}">${escapeHtml(label || source.slice(0, 80))}</a>`;
}
