import { messageOf } from "@librarian/base/errors";
import type { Document } from "yaml";
import { MAX_FRONTMATTER_CHARS, MAX_YAML_ALIASES, MAX_YAML_DEPTH, MAX_YAML_VALUES } from "./limits.ts";
import { parsers } from "./parsers.ts";

/** A long run of opening marks. Such text is refused before parsing, since the parser is recursive. */
const DEEP_NESTING = new RegExp(`(?:[[{]\\s*|[-?] +){${MAX_YAML_DEPTH * 4}}`);

/** Frontmatter as data. A number that would not print as it was typed (`01234`, `1.10`) stays text. */
export type Fields = Record<string, unknown>;

/** Where the YAML of a frontmatter block lies in a file's text, and where the body starts. */
export interface Block {
  start: number;
  end: number;
  bodyStart: number;
}

export interface Frontmatter {
  block?: Block;
  fields: Fields;
  /** Why the YAML could not be read. `fields` then holds what its plain `key: value` lines say. */
  error?: { line: number; message: string };
}

/** Finds the frontmatter block. Prose between two rules is body text, and so is `---js`, which is never run. */
export function findBlock(text: string): Block | undefined {
  const start = /^\s{0,64}---[ \t]*(?:\r\n|\r|\n)/.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const closing = /(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|$)/g;
  closing.lastIndex = start;
  const close = closing.exec(text);
  if (!close) return undefined;
  return isProse(text.slice(start, close.index))
    ? undefined
    : { start, end: close.index, bodyStart: closing.lastIndex };
}

/** Whether the text between two `---` lines is ordinary text and not YAML fields. */
function isProse(source: string): boolean {
  if (!source.trim() || /^(?:type|title|tags|aliases|name|description):/im.test(source)) return false;
  const firstLine = /^[ \t]*[^#\s].*/m.exec(source)?.[0] ?? "";
  const startsBlank = /^[ \t]*[\r\n]/.test(source);
  const startsWithField = /^\s*\{|:(?:\s|$)|^[\w-]+:/.test(firstLine);
  return startsBlank || !startsWithField;
}

/** Reads a file's frontmatter. It never throws: broken YAML comes back as `error`. */
export function readFrontmatter(text: string): Frontmatter {
  const block = findBlock(text);
  if (!block) return { fields: {} };
  const source = text.slice(block.start, block.end);
  const broken = (offset: number, message: string): Frontmatter => ({
    block,
    fields: readLineByLine(source.slice(0, MAX_FRONTMATTER_CHARS)),
    error: { line: text.slice(0, block.start + offset).split(/\r\n|\r|\n/).length, message },
  });
  if (source.length > MAX_FRONTMATTER_CHARS) return broken(0, `it is over ${MAX_FRONTMATTER_CHARS / 1024} KiB`);
  const { isMap } = parsers().yaml;
  try {
    const document = parseYaml(source);
    const [error] = document.errors;
    if (error) return broken(error.pos[0], error.message);
    const repeated = repeatedKeyOffset(document.contents);
    if (repeated !== undefined) return broken(repeated, "Map keys must be unique");
    if (document.contents && !isMap(document.contents)) return broken(0, "it is not a list of `key: value` lines");
    return { block, fields: (toData(document.contents, document) ?? {}) as Fields };
  } catch (error) {
    return broken(0, messageOf(error));
  }
}

/** Parses YAML. Offsets in the result are offsets in `source`. */
export function parseYaml(source: string): Document.Parsed {
  if (DEEP_NESTING.test(source)) throw tooDeep();
  return parsers().yaml.parseDocument(source.replace(/\r(?!\n)/g, "\n"), { prettyErrors: false, uniqueKeys: false });
}

/** Where a map first repeats a key. The parser's own check compares every key with every other, so it is off. */
function repeatedKeyOffset(node: unknown): number | undefined {
  const { isMap, isScalar, isSeq } = parsers().yaml;
  const inAny = (nodes: unknown[]): number | undefined => nodes.map(repeatedKeyOffset).find((at) => at !== undefined);
  if (isSeq(node)) return inAny(node.items);
  if (!isMap(node)) return undefined;
  const seen = new Set<unknown>();
  for (const key of node.items.map((pair) => pair.key).filter(isScalar)) {
    if (seen.has(key.value)) return key.range?.[0];
    seen.add(key.value);
  }
  return inAny(node.items.map((pair) => pair.value));
}

/** A YAML node as data, within the limits on depth and size. */
export function toData(root: unknown, document: Document): unknown {
  const { isAlias, isMap, isScalar, isSeq } = parsers().yaml;
  let values = 0;
  let aliases = 0;
  const convert = (node: unknown, depth: number): unknown => {
    if (depth > MAX_YAML_DEPTH) throw tooDeep();
    if (isAlias(node)) aliases++;
    else values++;
    if (aliases > MAX_YAML_ALIASES || values > MAX_YAML_VALUES) throw new Error("its aliases expand too far");
    if (isAlias(node)) return convert(node.resolve(document), depth + 1);
    if (isSeq(node)) return node.items.map((item) => convert(item, depth + 1));
    if (isMap(node)) {
      const pairs = node.items.map(({ key, value }) => [String(convert(key, depth + 1)), convert(value, depth + 1)]);
      return Object.fromEntries(pairs);
    }
    if (!isScalar(node)) return null;
    const respelled = typeof node.value === "number" && String(node.value) !== node.source;
    return respelled ? node.source : node.value;
  };
  return convert(root, 0);
}

function tooDeep(): Error {
  return new Error(`it nests deeper than ${MAX_YAML_DEPTH} levels`);
}

/** The fields of a block that is not valid YAML as a whole: one for each `key: value` line, with those indented below. */
function readLineByLine(source: string): Fields {
  const entries = [...source.replace(/\r\n?/g, "\n").matchAll(/^([A-Za-z][\w-]*):(.*(?:\n+[ \t].*)*)/gm)];
  const fields = entries.map(([, key, typed = ""]) => [key, readEntryValue(typed)]);
  return Object.fromEntries(fields.filter(([, value]) => value !== ""));
}

/** A value that may go on over several lines. One that opens a nested list or map counts as empty. */
function readEntryValue(typed: string): unknown {
  const [first = "", ...rest] = typed.split("\n").map((line) => line.trim());
  if (/^[>|][-+\d]*$/.test(first)) return rest.join(first.startsWith("|") ? "\n" : " ").trim();
  const lines = rest.filter((line) => line !== "" && !line.startsWith("#"));
  if (first === "" && /^(- |[\w-]+:( |$))/.test(lines[0] ?? "")) return "";
  return readLineValue([first, ...lines].join(" ").trim());
}

/** Quoted text, or a list or map of texts, is read as YAML. Any other value stays as it was typed. */
function readLineValue(typed: string): unknown {
  if (!/^["[{]/.test(typed)) return typed;
  try {
    const document = parseYaml(typed);
    if (document.errors.length > 0) return typed;
    const value = toData(document.contents, document);
    const parts = typeof value === "string" ? [value] : Object.values(value as object);
    return parts.every((part) => typeof part === "string") ? value : typed;
  } catch {
    return typed;
  }
}
