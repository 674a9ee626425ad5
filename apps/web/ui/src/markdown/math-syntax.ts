import type { MarkdownIt, StateBlock, StateInline, Token } from "markdown-it";

/** A `$$` that is not closed within this many lines is text. */
const MAX_BLOCK_LINES = 500;
const DISPLAYED = /\$\$((?:\\.|[^\\$`]|\$(?!\$))+)\$\$/sy;
/** Pandoc's rule, which leaves `$5 and $6` alone: no space inside either dollar sign, and no digit outside them. */
const INLINE = /(?<![\d$])\$(?!\s)((?:\\.|[^\\$`])+)(?<!\s)\$(?!\d)/sy;
/** The second dollar sign of `$HOME/$USER` or `$a,$b` opens a variable. */
const NEXT_VARIABLE = /^[/:,;=.|("'-]\$[\w{(]/;

/** `$inline$` and `$$displayed$$` formulas. Each is rendered as its source, which `math.ts` typesets. */
export function mathSyntax(markdown: MarkdownIt): void {
  markdown.inline.ruler.before("escape", "math", inlineMath);
  markdown.block.ruler.before("table", "math", blockMath, { alt: ["paragraph", "reference", "blockquote", "list"] });
  markdown.renderer.rules.math = (tokens, at) => {
    const { content, markup, block } = tokens[at] as Token;
    const code = `<code class="${markup === "$" ? "math" : "math displayed"}">${markdown.utils.escapeHtml(content)}</code>`;
    return block ? `<p>${code}</p>\n` : code;
  };
}

function inlineMath(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== "$") return false;
  const markup = state.src[state.pos + 1] === "$" ? "$$" : "$";
  const pattern = markup === "$$" ? DISPLAYED : INLINE;
  pattern.lastIndex = state.pos;
  const content = pattern.exec(state.src)?.[1];
  const end = pattern.lastIndex;
  if (!content?.trim() || end > state.posMax || NEXT_VARIABLE.test(state.src.slice(end - 2, end + 1))) return false;
  if (!silent) Object.assign(state.push("math", "", 0), { content, markup });
  state.pos = end;
  return true;
}

/** A formula whose `$$` starts a line and whose `$$` ends a later one. The lines between are never read as Markdown. */
function blockMath(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const opening = lineAt(state, first);
  if (!opening.startsWith("$$") || opening.includes("$$", 2)) return false;
  const lines = [opening.slice(2)];
  for (let line = first + 1; line < Math.min(end, first + MAX_BLOCK_LINES); line++) {
    const [text = "", after] = lineAt(state, line).split(/\$\$(.*)/);
    // With words after it, `$$` may as well be the start of a sentence, which ends with its paragraph.
    if (after || (state.isEmpty(line) && opening !== "$$")) return false;
    lines.push(text);
    if (after === undefined) continue;
    if (silent) return true;
    Object.assign(state.push("math", "", 0), { content: lines.join("\n").trim(), markup: "$$" });
    state.line = line + 1;
    return true;
  }
  return false;
}

/** A line without its indentation, or the marks of the quotes and lists that it is in. */
export function lineAt(state: StateBlock, line: number): string {
  return state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]).trimEnd();
}
