import { type Format, parseConfig, valueAt } from "../document.ts";
import { existingDepth } from "./value.ts";

/** What had to be made around something of ours, so that removal can take that out too. */
export interface Scaffold {
  /** The keys of the outermost table or list that was made. None: the whole file. */
  path: string[];
  /** Whether the key or the file was there already, with nothing in it. */
  wasEmpty?: boolean;
}

/** What has to be made for a table or list to exist at `path`, if anything. */
export function scaffoldAt(text: string | undefined, format: Format, path: string[]): Scaffold | undefined {
  if (text === undefined) return { path: [] };
  if (text === "") return { path: [], wasEmpty: true };
  const config = parseConfig(text, format);
  const outermost = path.slice(0, existingDepth(config, path) + 1);
  const present = valueAt(config, ...outermost);
  if (present === null) return { path: outermost, wasEmpty: true };
  return present === undefined ? { path: outermost } : undefined;
}

/** What is left of a file that was made, or was empty: the text, unless it holds nothing. Undefined: no file. */
export function withoutEmptyFile(text: string, scaffold: Scaffold): string | undefined {
  if (!/^\s*(\{\s*\})?\s*$/.test(text)) return text;
  return scaffold.wasEmpty ? "" : undefined;
}
