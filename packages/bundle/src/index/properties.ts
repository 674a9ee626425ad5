import { posix } from "node:path";
import type { Concept } from "../types.ts";

/** Keys that are searched in another way, or that hold Librarian's own bookkeeping. */
const NOT_SEARCHED =
  /^(?:type|title|description|tags|aliases|status|project|pinned|pinned_by|from_project|loaded_by|generated|verified|timestamp|stale_after|\w*(?:hash|sha256))$/i;
/** A document's properties count in each of its passages, so only this many characters of them are searched. */
const MAX_CHARS = 2000;

/** What a concept is found by beside its title and text: its file's name, and the keys and values of its frontmatter. */
export function searchedProperties({ path, title, frontmatter }: Concept): string {
  const name = posix.basename(path).replace(/\.md$/i, "");
  const titleWords = title.toLowerCase();
  const newInName = name.split(/[\s_-]+/).some((word) => !titleWords.includes(word.toLowerCase()));
  const fields = Object.entries(frontmatter).filter(([key]) => !NOT_SEARCHED.test(key));
  const lines = fields.map(([key, value]) => [key === "sources" ? "" : key, ...valuesIn(value)].join(" "));
  return [...(newInName ? [name] : []), ...lines].join("\n").slice(0, MAX_CHARS);
}

function valuesIn(value: unknown): string[] {
  if (value === null || value === undefined) return [];
  if (typeof value !== "object") return [String(value)];
  return Object.entries(value).flatMap(([key, inner]) => (NOT_SEARCHED.test(key) ? [] : valuesIn(inner)));
}
