import { eolOf } from "@librarian/base/encoding";
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  type Pair,
  parseDocument,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { appendMember, type Braces, removeMember } from "./braces.ts";
import { appendLines, type Editor, indentAt, lineEnd, lineStart, removeLines, type Span, splice } from "./splice.ts";

/** YAML, changed in place: writing the parsed document out again would re-indent and re-wrap the user's lines. */
export const yamlEditor: Editor = {
  insert(text, path, value) {
    const key = path.at(-1) as string;
    const map = mapAt(text, path.slice(0, -1));
    if (!map) return appendLines(text, block(text, key, value, ""), eolOf(text));
    const last = map.items.at(-1);
    if (!last && path.length > 1) return yamlEditor.replace(text, path.slice(0, -1), { [key]: value });
    if (!last) return splice(text, spanOf(text, map).start, spanOf(text, map).end, block(text, key, value, ""));
    const { start, end } = spanOf(text, last);
    if (map.flow) return appendMember(text, bracesOf(text, map), flow(key, value));
    const indent = indentAt(text, start);
    return splice(text, lineEnd(text, end), lineEnd(text, end), eolOf(text) + indent + block(text, key, value, indent));
  },

  replace(text, path, value) {
    const key = path.at(-1) as string;
    const map = mapAt(text, path.slice(0, -1)) as YAMLMap;
    const { start, end } = spanOf(text, map.items[indexOf(map, key)]);
    if (map.flow) return splice(text, start, end, flow(key, value));
    // A comment after a one-line value stays on the key's line.
    const rest = lineStart(text, end) <= start ? text.slice(end, lineEnd(text, end)) : "";
    const rendered = block(text, key, value, indentAt(text, start));
    return splice(text, start, end + rest.length, splice(rendered, lineEnd(rendered, 0), lineEnd(rendered, 0), rest));
  },

  remove(text, path) {
    const map = mapAt(text, path.slice(0, -1)) as YAMLMap;
    const index = indexOf(map, path.at(-1));
    if (map.flow) return removeMember(text, bracesOf(text, map), index);
    const span = spanOf(text, map.items[index]);
    const shorter = removeLines(text, span);
    // A key with nothing under it would be null.
    return map.items.length === 1 && path.length > 1 ? yamlEditor.replace(shorter, path.slice(0, -1), {}) : shorter;
  },

  items: {
    append(text, path, value) {
      const list = nodeAt(text, path) as YAMLSeq;
      const item = typeof value === "string" ? stringify(value, { version: "1.1" }).trimEnd() : JSON.stringify(value);
      if (list.flow) return appendMember(text, bracesOf(text, list), item);
      const { start, end } = spanOf(text, list.items.at(-1));
      return splice(
        text,
        lineEnd(text, end),
        lineEnd(text, end),
        eolOf(text) + text.slice(lineStart(text, start), start) + item,
      );
    },
    remove(text, path, index) {
      const list = nodeAt(text, path) as YAMLSeq;
      if (list.flow) return removeMember(text, bracesOf(text, list), index);
      const { start, end } = spanOf(text, list.items[index]);
      return removeLines(text, { start: text.lastIndexOf("-", start - 1), end });
    },
  },
};

function nodeAt(text: string, path: string[]): unknown {
  let node: unknown = parseDocument(text, { uniqueKeys: false }).contents;
  for (const key of path) node = isMap(node) ? node.items[indexOf(node, key)]?.value : undefined;
  return node;
}

function mapAt(text: string, path: string[]): YAMLMap | undefined {
  const node = nodeAt(text, path);
  return isMap(node) ? node : undefined;
}

function indexOf(map: YAMLMap, key: string | undefined): number {
  return map.items.findLastIndex((pair: Pair) => isScalar(pair.key) && String(pair.key.value) === key);
}

/** A node's own text, without the comments and blank lines that follow it. */
function spanOf(text: string, node: unknown): Span {
  if (isPair(node)) return { start: spanOf(text, node.key).start, end: spanOf(text, node.value ?? node.key).end };
  if (!isNode(node) || !node.range) throw new Error("The YAML node has no place in the text.");
  const [start, end] = node.range;
  if (isCollection(node) && !node.flow) return { start, end: spanOf(text, node.items.at(-1)).end };
  const keepsBlankLines = isScalar(node) && /^[|>]\d?\+/.test(text.slice(start, end));
  return { start, end: text.slice(0, end).replace(keepsBlankLines ? /\r?\n$/ : /(?<=\S)\s+$/, "").length };
}

function bracesOf(text: string, collection: YAMLMap | YAMLSeq): Braces {
  return { ...spanOf(text, collection), members: collection.items.map((item) => spanOf(text, item)) };
}

function flow(key: string, value: unknown): string {
  return `${JSON.stringify(key)}: ${JSON.stringify(value)}`;
}

/** Version 1.1 is what Hermes reads: it makes `on` and `no` get quotes. */
function block(text: string, key: string, value: unknown, indent: string): string {
  const unit = /^\S.*:[ \t]*\r?\n( +)[^\s#-]/m.exec(text)?.[1]?.length ?? 2;
  const options = { version: "1.1", indent: unit, lineWidth: 0, nullStr: "", blockQuote: false } as const;
  return stringify({ [key]: value }, { ...options, aliasDuplicateObjects: false })
    .trimEnd()
    .replaceAll("\n", eolOf(text) + indent);
}
