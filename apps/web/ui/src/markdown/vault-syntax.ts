import { tagAt } from "@librarian/okf/tag-syntax";
import type { MarkdownIt, StateBlock, StateCore, StateInline, Token } from "markdown-it";
import { lineAt } from "./math-syntax.ts";

const WIKI_LINK = /(!?)\[\[([^[\]|\n]{1,1000}?)(?:\\?\|([^[\]\n]{0,600}))?\]\](?!\()/y;
const HIGHLIGHT = /(?<![\w=])==(?![\s=])(?:`[^`]*`|[^`]){1,2000}?(?<![\s=])==/y;
const COMMENT = /%%.*?%%/sy;
const BLOCK_ID = /(?:^|\s)(\^[a-z\d-]+)$/i;

/** What Obsidian adds to Markdown: wiki links, embeds, block ids, highlights, comments and tags. */
export function vaultSyntax(markdown: MarkdownIt): void {
  for (const rule of [wikiLink, highlight, inlineComment, tag]) markdown.inline.ruler.before("link", "vault", rule);
  markdown.block.ruler.before("table", "comment", blockComment, { alt: ["paragraph", "blockquote", "list"] });
  markdown.core.ruler.after("block", "block ids", blockIds);
}

/** What a sticky pattern matches where the parser stands. */
function matchHere(state: StateInline, pattern: RegExp): RegExpExecArray | undefined {
  pattern.lastIndex = state.pos;
  const match = pattern.exec(state.src);
  return match && pattern.lastIndex <= state.posMax ? match : undefined;
}

/** `[[Name]]`, `[[Name#Heading|label]]`, and either as an embed, after `!`. */
function wikiLink(state: StateInline, silent: boolean): boolean {
  const [all, bang = "", target = "", label] = matchHere(state, WIKI_LINK) ?? [];
  if (!all) return false;
  if (!silent) {
    const content = label || target.replace(/^#/, "").replaceAll("#", " › ");
    Object.assign(state.push("wiki", "", 0), { markup: bang, info: target.trim(), content });
  }
  state.pos += all.length;
  return true;
}

/** `==marked==`, with Markdown inside. */
function highlight(state: StateInline, silent: boolean): boolean {
  const [all] = matchHere(state, HIGHLIGHT) ?? [];
  if (!all || silent) return false;
  const { posMax } = state;
  const end = state.pos + all.length;
  state.push("mark_open", "mark", 1);
  Object.assign(state, { pos: state.pos + 2, posMax: end - 2 });
  state.md.inline.tokenize(state);
  state.push("mark_close", "mark", -1);
  Object.assign(state, { pos: end, posMax });
  return true;
}

/** `%%unseen%%` within a paragraph. */
function inlineComment(state: StateInline): boolean {
  const [all] = matchHere(state, COMMENT) ?? [];
  state.pos += all?.length ?? 0;
  return all !== undefined;
}

/** A comment of several blocks, from a `%%` that starts a line to one that ends a line. One that is never closed is text. */
function blockComment(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const opening = lineAt(state, first);
  if (!opening.startsWith("%%") || opening.includes("%%", 2)) return false;
  let last = first + 1;
  while (last < end && !lineAt(state, last).includes("%%")) last++;
  if (last === end || !lineAt(state, last).endsWith("%%")) return false;
  if (!silent) state.line = last + 1;
  return true;
}

/** `#tag` and `#nested/tag`, but not `#12`, and not in a link's label. */
function tag(state: StateInline, silent: boolean): boolean {
  const name = tagAt(state.src, state.pos);
  if (!name || state.linkLevel > 0 || state.pos + name.length >= state.posMax) return false;
  const content = `#${name}`;
  if (!silent) state.push("tag", "", 0).content = content;
  state.pos += content.length;
  return true;
}

/** `^id` at the end of a paragraph names it, or its list item. On its own it names the block before it. */
function blockIds({ tokens }: StateCore): void {
  for (const [at, inline] of tokens.entries()) {
    const paragraph = tokens[at - 1];
    const match = paragraph?.type === "paragraph_open" && BLOCK_ID.exec(inline.content);
    if (!match) continue;
    const before = tokens[at - 2];
    let named: Token | undefined = before?.type === "list_item_open" ? before : paragraph;
    if (match.index === 0 && before?.nesting === -1) {
      named = tokens.findLast((token, index) => index < at - 2 && token.level === before.level);
    }
    named?.attrSet("data-anchor", match[1]?.toLowerCase() ?? "");
    inline.content = inline.content.slice(0, match.index).trimEnd();
  }
}
