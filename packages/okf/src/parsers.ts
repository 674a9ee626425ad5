type Parsers = typeof import("./parser-packages.ts");

let loaded: Parsers | undefined;

/** The YAML and Markdown parsers. They are loaded at first use, since a search or a hook reads only the index. */
export function parsers(): Parsers {
  loaded ??= require("./parser-packages.ts") as Parsers;
  return loaded;
}
