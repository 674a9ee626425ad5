import { isDeepStrictEqual } from "node:util";
import { eolOf, withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import type { Document, Pair, ParsedNode, YAMLSeq } from "yaml";
import { type Fields, findBlock, parseYaml, readFrontmatter, toData } from "./frontmatter.ts";
import { parsers } from "./parsers.ts";

/** Frontmatter lines for new fields. Lists of words and `generated` take one line. */
export function printFields(fields: Fields): string {
  const { Document, isMap, isSeq, visit } = parsers().yaml;
  const document = new Document(fields, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  for (const [key, value] of Object.entries(fields)) {
    const node = document.get(key, true);
    const words = Array.isArray(value) && value.every((item) => typeof item === "string" && /^[^\n]{0,40}$/.test(item));
    if ((isSeq(node) && words) || (isMap(node) && key === "generated")) node.flow = true;
  }
  // A block scalar would lose the spaces of a blank line.
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === "string" && /^[ \t]+$/m.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  if (Object.keys(fields).length === 0) return "";
  // Other readers of OKF expect instants bare, though YAML 1.1 would have them quoted.
  return document
    .toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true })
    .replace(/(?<=^(?:generated: \{.*at|stale_after| {4}at): )"(\d{4}-\d\d-\d\dT[\d:.]+Z)"/gm, "$1");
}

/**
 * Sets the given fields (null removes one) and leaves every other line as it is, comments included.
 * A file without frontmatter gains a block; a block that is broken by unquoted text is repaired first.
 */
export function patchFrontmatter(original: string, patch: Fields): string {
  const eol = eolOf(original);
  const text = findBlock(original) ? repairFrontmatter(original) : `---${eol}---${eol}${original}`;
  const { block, fields, error } = readFrontmatter(text);
  if (!block || error) {
    throw new UserError(
      `The frontmatter is not valid YAML (line ${error?.line}: ${error?.message}). Correct that line by an exact-text replace first.`,
    );
  }
  let source = text.slice(block.start, block.end);
  const expected = new Map(Object.entries(fields));
  for (const [name, value] of Object.entries(patch)) {
    const key = expected.has(name) ? name : ([...expected.keys()].find((k) => k.toLowerCase() === name) ?? name);
    if (value === undefined) continue;
    const unchanged = value === null ? !expected.has(key) : isDeepStrictEqual(expected.get(key), value);
    if (unchanged) continue;
    source = setField(source, key, value, eol);
    if (value === null) expected.delete(key);
    else expected.set(key, value);
  }
  const edited = text.slice(0, block.start) + source + text.slice(block.end);
  const result = readFrontmatter(edited);
  const expectedFields = JSON.parse(JSON.stringify(Object.fromEntries(expected)));
  if (result.error || !isDeepStrictEqual(result.fields, expectedFields)) {
    throw new UserError(
      `That frontmatter edit would ${result.error ? `fail (${result.error.message})` : "change other fields too"}. Use an exact-text replace instead.`,
    );
  }
  return edited;
}

/** Quotes the values that break a block (`title: Fix: the thing`). Text that this cannot mend comes back unchanged. */
export function repairFrontmatter(text: string): string {
  const { block, error } = readFrontmatter(text);
  if (!block || !error) return text;
  const source = text
    .slice(block.start, block.end)
    .replace(/^([A-Za-z][\w-]*:[ \t]+)(\S.*)$(?!\r?\n[ \t])/gm, (line, key: string, value: string) =>
      !/^[[{*&]/.test(value) && parseYaml(line).errors.length ? key + JSON.stringify(value.trim()) : line,
    );
  const repaired = text.slice(0, block.start) + source + text.slice(block.end);
  return readFrontmatter(repaired).error ? text : repaired;
}

function setField(source: string, key: string, value: unknown, eol: string): string {
  const { isMap, isScalar, isSeq } = parsers().yaml;
  const document = parseYaml(source);
  const pairs = isMap(document.contents) ? (document.contents.items as Pair<ParsedNode, ParsedNode | null>[]) : [];
  const indent = pairs[0] ? source.slice(lineStart(source, pairs[0].key.range[0]), pairs[0].key.range[0]) : "";
  const printed = value === null ? "" : printFields({ [key]: value });
  const lines = withEol(printed.replace(/^(?=.)/gm, indent), eol);
  const pair = pairs.find((item) => String(toData(item.key, document)) === key);
  if (!pair) return source + lines;

  const node = pair.value;
  if (isSeq(node) && !node.flow && Array.isArray(value) && value.length > 0) {
    return setItems(source, node as YAMLSeq.Parsed, value, document, eol);
  }
  const inline = /^[^:]*: (.+)\n$/.exec(printed)?.[1];
  const isInline = isScalar(node) ? !node.type?.startsWith("BLOCK") : node !== null && "flow" in node && node.flow;
  if (node && isInline && inline && node.range[1] > node.range[0]) {
    return source.slice(0, node.range[0]) + inline + source.slice(node.range[1]);
  }
  const end = lineEnd(source, Math.max(pair.key.range[1], node?.range[1] ?? 0));
  return source.slice(0, lineStart(source, pair.key.range[0])) + lines + source.slice(end);
}

/** Rewrites a block list, keeping the lines of the items that stay. */
function setItems(source: string, list: YAMLSeq.Parsed, values: unknown[], document: Document, eol: string): string {
  const start = lineStart(source, list.range[0]);
  const indent = source.slice(start, list.range[0]);
  let end = start;
  const oldItems = list.items.map((item) => {
    const from = end;
    end = lineEnd(source, item.range[1]);
    return { value: toData(item, document), lines: source.slice(from, end) };
  });
  const items = values.map((value) => {
    const at = oldItems.findIndex((item) => isDeepStrictEqual(item.value, value));
    if (at >= 0) return oldItems.splice(at, 1)[0]?.lines;
    const { Document } = parsers().yaml;
    const printed = new Document([value], { compat: "yaml-1.1" }).toString({ lineWidth: 0 });
    return withEol(printed.replace(/^(?=.)/gm, indent), eol);
  });
  return source.slice(0, start) + items.join("") + source.slice(end);
}

function lineStart(source: string, offset: number): number {
  let at = offset;
  while (at > 0 && !/[\r\n]/.test(source.charAt(at - 1))) at--;
  return at;
}

/** The end of the line in which a node ends, line break included. */
function lineEnd(source: string, offset: number): number {
  if (/[\r\n]/.test(source.charAt(offset - 1))) return offset;
  return offset + (/^[^\r\n]*(?:\r\n|\r|\n)?/.exec(source.slice(offset))?.[0].length ?? 0);
}
