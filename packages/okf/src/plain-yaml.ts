import type { Fields } from "./frontmatter.ts";

/** Text that YAML reads as itself: it starts with a letter and holds no mark that could mean something else. */
const TEXT = /^\p{L}(?:[\p{L}\p{N} .,;()/'"@+_=!?%&*—-]|:(?=\S))*$/u;
const INSTANT = /^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/;
const KEYWORD = /^(?:true|false|null)$/i;
const QUOTED = /^"[\p{L}\p{N}\x20\x21\x23-\x5B\x5D-\x7E]*"$/u;
const PAIR = /^([A-Za-z][\w-]{0,99}):(?: +(.*))?$/;

/**
 * Reads the commonplace subset of YAML: words, dates, and one level of lists and maps of them.
 * Anything else gives undefined and goes to the real parser, which is thirty times slower and would
 * take most of the time of a first index. A property test holds the two to the same results.
 */
export function readPlainYaml(source: string): Fields | undefined {
  const entries: [string, unknown][] = [];
  const lines = source.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  for (let at = 0; at < lines.length; ) {
    const [, key, inline] = PAIR.exec(lines[at++] ?? "") ?? [];
    const nested: string[] = [];
    while (lines[at]?.startsWith("  ")) nested.push((lines[at++] ?? "").slice(2));
    if (key === undefined || Boolean(inline) === nested.length > 0) return undefined;
    entries.push([key, inline ? readInline(inline) : readBlock(nested)]);
  }
  return toMap(entries);
}

function readInline(value: string): unknown {
  const items = (): string[] => value.slice(1, -1).trim().split(/, */);
  if (value.startsWith("[") && value.endsWith("]")) return toList(items());
  if (value.startsWith("{") && value.endsWith("}")) return toPairs(items());
  return readScalar(value);
}

function readBlock(lines: string[]): unknown {
  return lines.every((line) => line.startsWith("- ")) ? toList(lines.map((line) => line.slice(2))) : toPairs(lines);
}

function readScalar(value: string): string | undefined {
  if (QUOTED.test(value)) return value.slice(1, -1);
  const plain = (TEXT.test(value) && !KEYWORD.test(value) && !value.endsWith(" ")) || INSTANT.test(value);
  return plain ? value : undefined;
}

function toList(items: string[]): string[] | undefined {
  const values = items.map(readScalar);
  return values.every((value) => value !== undefined) ? values : undefined;
}

function toPairs(items: string[]): Fields | undefined {
  const pairs = items.map((item) => PAIR.exec(item));
  return toMap(pairs.map((pair) => [pair?.[1] ?? "", pair?.[2] ? readScalar(pair[2]) : undefined]));
}

function toMap(entries: [string, unknown][]): Fields | undefined {
  if (entries.some(([key, value]) => value === undefined || KEYWORD.test(key))) return undefined;
  const map = Object.fromEntries(entries);
  return Object.keys(map).length === entries.length ? map : undefined;
}
