import { findBlock } from "./frontmatter.ts";

const HEADING = String.raw`#{1,6} .*[\r\n]+`;
const INDEX_ENTRY = String.raw`\[(?:\\.|[^\\\]\r\n])*\]\([^\s)]*\)(?: - .*)?`;
const LOG_ENTRY = String.raw`\*\*(?:Creation|Update|Deletion|Deprecation|Initialization)\*\*.*`;

/** An entry in the form that programs write, with the heading that it is first under. */
const generated = (entry: string): RegExp => new RegExp(String.raw`^(?:${HEADING})?[*+-] ${entry}(?:[\r\n]+|$)`, "gm");
const GENERATED = { index: generated(INDEX_ENTRY), log: generated(LOG_ENTRY) };

/** An `index.md` or a `log.md` without its generated entries. Undefined when no more than headings would be left. */
export function reservedProse(text: string, path: string): string | undefined {
  const bodyStart = findBlock(text)?.bodyStart ?? 0;
  const body = text.slice(bodyStart).replace(path.endsWith("/log.md") ? GENERATED.log : GENERATED.index, "");
  return /^(?!#{1,6} )[ \t]*\S/m.test(body) ? text.slice(0, bodyStart) + body : undefined;
}
