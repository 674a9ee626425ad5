import { findBlock, parseYaml } from "./frontmatter.ts";
import { MAX_FRONTMATTER_CHARS } from "./limits.ts";
import type { Link } from "./links.ts";
import { parsers } from "./parsers.ts";

/** The keys whose value is a path, a map with the path as its `resource`, or a list of either. */
const PATH_KEYS = ["resource", "sources", "replaces", "computation", "executor", "attester"];
/** A value that has no scheme and holds a slash or ends in an extension, and its anchor. */
const PATH = /^(?![a-z][a-z0-9+.-]*:|\/\/|\[\[)(.+?\.md|[^#\n]*\/[^#\n]*|[^#\n]+\.\w+)(#.*)?$/i;
const MAX_PATH_CHARS = 2000;

/** The local paths that a concept's frontmatter names, in order. */
export function findFieldLinks(text: string): Link[] {
  const block = findBlock(text);
  if (!block) return [];
  const { isScalar } = parsers().yaml;
  return pathNodes(text.slice(block.start, block.end)).flatMap((node): Link[] => {
    if (!isScalar(node) || typeof node.value !== "string" || node.value.length > MAX_PATH_CHARS) return [];
    const [, target, anchor] = PATH.exec(node.value) ?? [];
    if (!target || !node.range || node.type?.startsWith("BLOCK")) return [];
    return [{ kind: "field", target, anchor, start: block.start + node.range[0], end: block.start + node.range[1] }];
  });
}

/** The YAML nodes that may hold a path. Frontmatter that cannot be read has none. */
function pathNodes(source: string): unknown[] {
  if (source.length > MAX_FRONTMATTER_CHARS || !PATH_KEYS.some((key) => source.includes(key))) return [];
  const { isMap, isSeq } = parsers().yaml;
  try {
    const { contents, errors } = parseYaml(source);
    if (errors.length > 0 || !isMap(contents)) return [];
    return contents.items
      .filter(({ key }) => PATH_KEYS.includes(String(key)))
      .flatMap(({ value }): unknown[] => (isSeq(value) ? value.items : [value]))
      .map((node) => (isMap(node) ? node.get("resource", true) : node));
  } catch {
    return [];
  }
}
