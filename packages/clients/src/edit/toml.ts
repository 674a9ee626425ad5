import { eolOf } from "@librarian/base/encoding";
import { type AST, parseTOML } from "toml-eslint-parser";
import { isTable } from "../document.ts";
import { addMember, type Braces, removeMember } from "./braces.ts";
import { appendLines, type Editor, indentAt, lineEnd, removeLines, splice } from "./splice.ts";

/** A section, an inline table or a key, with the full path of keys that leads to it. */
interface Item<Node> {
  path: string[];
  node: Node;
}
type Holder = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

/** TOML. A new table becomes a section at the end of the file, unless an inline table has to hold it. */
export const tomlEditor: Editor = {
  insert(text, path, value) {
    const eol = eolOf(text);
    const holder = outline(text)
      .holders.filter((item) => startsWith(path, item.path) && item.path.length < path.length)
      .sort((a, b) => b.path.length - a.path.length)[0] as Item<Holder>;
    const line = `${dotted(path.slice(holder.path.length))} = ${inline(value)}`;
    if (holder.node.type === "TOMLInlineTable") return addMember(text, bracesOf(holder.node), line);
    if (isTable(value) && path.length <= 2) {
      return appendLines(text, (text === "" ? "" : eol) + section(path, value).join(eol), eol);
    }
    const keys = holder.node.body.filter((node) => node.type === "TOMLKeyValue");
    const last = keys.at(-1) ?? (holder.node.type === "TOMLTable" ? holder.node.key : undefined);
    if (!last) return line + eol + text;
    const at = lineEnd(text, last.range[1]);
    return splice(text, at, at, eol + indentAt(text, last.range[0]) + line);
  },

  replace(text, path, value) {
    const key = outline(text).keys.find((item) => item.path.length === path.length && startsWith(item.path, path));
    if (key) return splice(text, ...key.node.value.range, inline(value));
    return tomlEditor.insert(tomlEditor.remove(text, path), path, value);
  },

  // A table can be spread over several sections and dotted keys, so they go one at a time.
  remove(text, path) {
    const { holders, keys } = outline(text);
    const table = holders.find((item) => item.node.type === "TOMLTable" && startsWith(item.path, path))?.node;
    const node = table ?? keys.find((item) => startsWith(item.path, path))?.node;
    if (!node) return text;
    const [start, end] = node.range;
    if (node.type === "TOMLKeyValue" && node.parent.type === "TOMLInlineTable") {
      return tomlEditor.remove(removeMember(text, bracesOf(node.parent), node.parent.body.indexOf(node)), path);
    }
    const blankLine = table && /\n(\r?\n)$/.exec(text.slice(0, start))?.[1];
    return tomlEditor.remove(removeLines(text, { start: start - (blankLine?.length ?? 0), end }), path);
  },
};

function outline(text: string): { holders: Item<Holder>[]; keys: Item<AST.TOMLKeyValue>[] } {
  const holders: Item<Holder>[] = [];
  const keys: Item<AST.TOMLKeyValue>[] = [];
  const visit = (holder: Holder, prefix: string[]) => {
    holders.push({ path: prefix, node: holder });
    for (const node of holder.body) {
      if (node.type === "TOMLTable") {
        visit(node, node.resolvedKey.map(String));
        continue;
      }
      const path = [...prefix, ...node.key.keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value))];
      keys.push({ path, node });
      if (node.value.type === "TOMLInlineTable") visit(node.value, path);
    }
  };
  visit(parseTOML(text, { tomlVersion: "1.1" }).body[0], []);
  return { holders, keys };
}

function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((key, index) => path[index] === key);
}

function bracesOf(table: AST.TOMLInlineTable): Braces {
  const span = ({ range: [start, end] }: AST.TOMLNode) => ({ start, end });
  return { ...span(table), members: table.body.map(span) };
}

function section(path: string[], table: Record<string, unknown>): string[] {
  const entries = Object.entries(table);
  const [only] = entries;
  if (entries.length === 1 && only && isTable(only[1])) return section([...path, only[0]], only[1]);
  return [`[${dotted(path)}]`, ...entries.map(([key, value]) => `${dotted([key])} = ${inline(value)}`)];
}

function dotted(path: string[]): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : inline(key))).join(".");
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isTable(value)) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const members = Object.entries(value).map(([key, inner]) => `${dotted([key])} = ${inline(inner)}`);
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}
