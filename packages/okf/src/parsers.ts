import type { loadedParsers } from "./parser-packages.ts";

type Parsers = typeof loadedParsers;

let loaded: Parsers | undefined;

/** The YAML and Markdown parsers. They are loaded at first use, since a search or a hook reads only the index. */
export function parsers(): Parsers {
  loaded ??= require("./parser-packages.ts").loadedParsers as Parsers;
  return loaded;
}
