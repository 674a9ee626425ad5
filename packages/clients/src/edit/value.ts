import { withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { type Format, isTable, parseConfig, type Table, valueAt } from "../document.ts";
import { jsonEditor } from "./json.ts";
import type { Editor } from "./splice.ts";
import { tomlEditor } from "./toml.ts";
import { yamlEditor } from "./yaml.ts";

const EDITORS = { json: jsonEditor, toml: tomlEditor, yaml: yamlEditor };

/**
 * Sets the value at a path of keys, or removes it with `undefined`. Every other line keeps its bytes.
 * The result is parsed again, and refused unless that one value is all that changed.
 */
export function withValue(text: string, format: Format, path: string[], value: unknown): string {
  const onlyCarriageReturns = text.includes("\r") && !text.includes("\n");
  if (onlyCarriageReturns) return withEol(withValue(withEol(text), format, path, value), "\r");
  const before = parseConfig(text, format);
  if (Bun.deepEquals(valueAt(before, ...path), value)) return text;
  const depth = existingDepth(before, path);
  const place = path.slice(0, depth + 1);
  const present = valueAt(before, ...place);
  if (place.length < path.length && present != null) throw new UserError(`${place.join(".")} is not an object`);
  const nested = path.slice(depth + 1).reduceRight((inner, key) => ({ [key]: inner }), value);

  try {
    const editor = EDITORS[format];
    const method = present === undefined ? editor.insert : editor.replace;
    let result: string;
    if (value === undefined) result = editor.remove(text, path);
    else result = withOneItem(editor, text, path, present, value) ?? method(text, place, nested);
    const after = parseConfig(result, format);
    const isSet = Bun.deepEquals(valueAt(after, ...path), value);
    if (isSet && Bun.deepEquals(without(after, path), without(before, path))) return result;
  } catch {
    // The refusal below says all that the user can act on.
  }
  throw new UserError(`${path.join(".")} cannot be changed alone (an alias or a repeated key may be in the way)`);
}

/** Where a list only gains a last item, loses one or has one changed, the text with just that done. */
function withOneItem({ items }: Editor, text: string, path: string[], old: unknown, list: unknown): string | undefined {
  if (!items || !Array.isArray(old) || !Array.isArray(list) || old.length === 0 || list.length === 0) return undefined;
  if (Bun.deepEquals(list.slice(0, -1), old)) return items.append(text, path, list.at(-1));
  const changed = old.findIndex((_, at) => Bun.deepEquals(old.with(at, list[at]), list));
  if (changed >= 0 && list.length === old.length) return items.replace?.(text, path, changed, list[changed]);
  const gone = old.findIndex((_, at) => Bun.deepEquals(old.toSpliced(at, 1), list));
  return gone < 0 ? undefined : items.remove(text, path, gone);
}

/** How many of the keys before the last lead to tables. */
export function existingDepth(config: Table, path: string[]): number {
  let depth = 0;
  while (depth < path.length - 1 && isTable(valueAt(config, ...path.slice(0, depth + 1)))) depth++;
  return depth;
}

/** A copy without the value at `path`, nor the tables on the way that hold nothing else. */
export function without(table: Table, [key, ...rest]: string[]): Table {
  const { [key as string]: inner, ...others } = table;
  const kept = rest.length > 0 && isTable(inner) ? without(inner, rest) : {};
  return Object.keys(kept).length > 0 ? { ...others, [key as string]: kept } : others;
}
