import { posix } from "node:path";
import { outline } from "./outline.ts";

/** A link to a local file, as it is written. */
export interface Link {
  /** A `field` is a path in frontmatter, such as the `resource` of a source. */
  kind: "markdown" | "wiki" | "field";
  /** The path or note name, unescaped, without its `#anchor`. */
  target: string;
  /** A field's `#anchor`. */
  anchor?: string;
  /** Where the target, or a field's whole value, stands in the text, for rewriting it. */
  start: number;
  end: number;
}

const DESTINATION = String.raw`<([^<>\r\n]{1,2000})>|((?:[^\s()\\<]|\\\S|\([^\s()]{0,200}\)){1,2000})`;
const TITLE = String.raw`(?:\s+(?:"[^"]{0,2000}"|'[^']{0,2000}'|\([^()]{0,2000}\)))?`;
/** A `](` that is not escaped: the backslashes before it, if any, escape one another. */
const LABEL_END = String.raw`\]\((?<=(?<!\\)(?:\\\\)*\]\()`;
const INLINE = new RegExp(String.raw`${LABEL_END}\s*(?:${DESTINATION})${TITLE}\s*\)`, "dg");
const DEFINITION = new RegExp(String.raw`^[ >]*\[(?!\^)[^\]\r\n]{1,999}\]:\s*(?:${DESTINATION})${TITLE}[ \t]*$`, "dgm");
const WIKI = /(?<!\\)\[\[([^[\]|#\r\n]{1,500}?)(?:#[^[\]|\r\n]{0,500})?(?:\\?\|[^[\]\r\n]{0,500})?\]\](?!\()/dg;

/** Every local link in the `prose` spans of a text, in order. A link inside code is not a link. */
export function findLinks(text: string, prose = outline(text).prose): Link[] {
  const links: Link[] = [];
  for (const [from, to] of prose) {
    const span = text.slice(from, to);
    if (!span.includes("]")) continue;
    const visible = blankCodeAndComments(span);
    for (const match of [...visible.matchAll(INLINE), ...visible.matchAll(DEFINITION)]) {
      const group = match[1] === undefined ? 2 : 1;
      const written = match[group]?.replace(/#.*/s, "") ?? "";
      const start = from + (match.indices?.[group]?.[0] ?? 0);
      if (!written || /^(?:[a-z][a-z0-9+.-]*:|\/\/)/i.test(written)) continue;
      links.push({ kind: "markdown", target: unescapeHref(written), start, end: start + written.length });
    }
    for (const match of visible.matchAll(WIKI)) {
      const [start = 0, end = 0] = match.indices?.[1] ?? [];
      links.push({ kind: "wiki", target: (match[1] ?? "").trim(), start: from + start, end: from + end });
    }
  }
  return links.sort((a, b) => a.start - b.start);
}

/** The text with new targets for the links for which `retarget` gives one. Labels, anchors and titles stay. */
export function rewriteLinks(text: string, links: Link[], retarget: (link: Link) => string | undefined): string {
  return links.reduceRight((result, link) => {
    const target = retarget(link);
    if (target === undefined) return result;
    return result.slice(0, link.start) + printTarget(link, target, text.charAt(link.start)) + result.slice(link.end);
  }, text);
}

/** A field keeps the quotes that it `opens` with, and gains them where YAML needs them. */
function printTarget({ kind, anchor = "" }: Link, target: string, opens: string): string {
  if (kind === "wiki") return target;
  if (kind === "markdown") return toHref(target);
  const value = target + anchor;
  if (opens === "'") return `'${value.replaceAll("'", "''")}'`;
  return opens !== '"' && /^[\p{L}\w./][\p{L}\w./#-]*$/u.test(value) ? value : JSON.stringify(value);
}

/** The bundle path that a Markdown link in the file `from` points at. One that leaves the bundle starts with `/../`. */
export function linkedPath(target: string, from: string): string {
  const path = posix.join(".", target.startsWith("/") ? "." : posix.dirname(from), target).replace(/\/$/, "");
  return path === "." ? "/" : `/${path}`;
}

/** A Markdown link whose label and path are safe whatever they hold. */
export function markdownLink(label: string, path: string): string {
  return `[${label.replace(/[[\]\\`<]/g, "\\$&")}](${toHref(path)})`;
}

/** An escaped character, a code span, a link's destination, or a run of backticks that opens nothing; else a `<`. */
const INERT_OR_TAG = /\\.|(`+)(?!`).*?[^`]\1(?!`)|`+|\]\([^\s()<]*\)|</g;

/** One line of Markdown in which no `<` starts HTML. Escaping it again changes nothing. */
export function escapeHtml(line: string): string {
  return line.replace(INERT_OR_TAG, (match) => (match === "<" ? "\\<" : match));
}

/** A path as a link destination. Letters of any script stay readable. */
export function toHref(path: string): string {
  return path.replace(/[\s%#?()<>[\]\\"`:|]/g, percentEncode);
}

/** The text with spaces in place of its code spans and HTML comments. */
export function blankCodeAndComments(text: string): string {
  if (!/`|<!--/.test(text)) return text;
  // A run of backticks opens a span only if one of the same length follows. Knowing that saves searching in vain.
  const lastRunOfLength = new Map<number, number>();
  for (const run of text.matchAll(/`+/g)) lastRunOfLength.set(run[0].length, run.index);
  let visible = "";
  let open: { start: number; closer: string } | undefined;
  for (const { 0: mark, index } of text.matchAll(/`+|<!--|-->/g)) {
    if (open) {
      if (mark !== open.closer) continue;
      visible += text.slice(visible.length, open.start) + " ".repeat(index + mark.length - open.start);
      open = undefined;
    } else if (text[index - 1] === "\\") {
      // An escaped mark opens nothing.
    } else if (mark === "<!--") {
      open = { start: index, closer: "-->" };
    } else if (mark !== "-->" && lastRunOfLength.get(mark.length) !== index) {
      open = { start: index, closer: mark };
    }
  }
  return visible + text.slice(visible.length, open?.start);
}

function percentEncode(character: string): string {
  const bytes = [...Buffer.from(character)];
  return bytes.map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`).join("");
}

function unescapeHref(href: string): string {
  return href
    .replace(/\\([!-/:-@[-`{-~])/g, "$1")
    .replace(/(?:%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}
