import { eolOf } from "@librarian/base/encoding";
import { type Node, parseTree } from "jsonc-parser";
import { addMember, appendMember, type Braces, isSpread, removeMember } from "./braces.ts";
import { appendLines, type Editor, indentAt, type Span, splice } from "./splice.ts";

/** JSON with comments. New text follows the indentation of the file. */
export const jsonEditor: Editor = {
  insert(text, path, value) {
    const holder = locate(text, path.slice(0, -1));
    if (!holder) return jsonEditor.insert(appendLines(text, "{}", eolOf(text)), path, value);
    const braces = bracesOf(holder);
    const key = JSON.stringify(path.at(-1));
    const last = braces.members.at(-1);
    const spread = last ? isSpread(text, braces) : path.length === 1 || text.trim().includes("\n");
    if (!spread) return addMember(text, braces, `${key}: ${JSON.stringify(value)}`);
    const indent = last ? indentAt(text, last.start) : indentAt(text, holder.offset) + unitOf(text);
    return addMember(text, braces, `${key}: ${render(text, value, indent)}`, indent);
  },

  replace(text, path, value) {
    const node = locate(text, path) as Node;
    const spread = isSpread(text, bracesOf(locate(text, path.slice(0, -1)) as Node));
    const rendered = spread ? render(text, value, indentAt(text, node.offset)) : JSON.stringify(value);
    return splice(text, node.offset, node.offset + node.length, rendered);
  },

  remove(text, path) {
    const holder = locate(text, path.slice(0, -1)) as Node;
    return removeMember(text, bracesOf(holder), indexOf(holder, path.at(-1)));
  },

  items: {
    append(text, path, item) {
      const list = bracesOf(locate(text, path) as Node);
      return appendMember(text, list, renderItem(text, list, item));
    },
    replace(text, path, index, item) {
      const list = bracesOf(locate(text, path) as Node);
      const { start, end } = list.members[index] as Span;
      return splice(text, start, end, renderItem(text, list, item));
    },
    remove: (text, path, index) => removeMember(text, bracesOf(locate(text, path) as Node), index),
  },
};

function locate(text: string, path: string[]): Node | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return path.reduce((node, key) => node?.children?.[indexOf(node, key)]?.children?.[1], root);
}

/** Of two equal keys the last one counts, as in `JSON.parse`. */
function indexOf(object: Node, key: string | undefined): number {
  return (object.children ?? []).findLastIndex((property) => property.children?.[0]?.value === key);
}

function bracesOf(object: Node): Braces {
  const span = (node: Node) => ({ start: node.offset, end: node.offset + node.length });
  return { ...span(object), members: (object.children ?? []).map(span) };
}

function unitOf(text: string): string {
  return /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";
}

function renderItem(text: string, list: Braces, item: unknown): string {
  const last = list.members.at(-1) as Span;
  return isSpread(text, list) ? render(text, item, indentAt(text, last.start)) : JSON.stringify(item);
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, unitOf(text)).replaceAll("\n", eolOf(text) + indent);
}
