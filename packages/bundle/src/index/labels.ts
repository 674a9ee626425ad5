import { MAX_TAG_LEVELS, MAX_TAGS } from "@librarian/okf";
import { foldersOf, isReserved } from "../paths.ts";
import { keysOfNote } from "../project.ts";
import type { Entry } from "../types.ts";

export const BOOK_LABEL = label("type", "Book Text");
export const RESERVED_LABEL = label("is", "reserved");
export const PINNED_LABEL = label("is", "pinned");

/** The key under which the index files a concept's type, tag, folder, project or source. Case and Unicode form are ignored. */
export function label(kind: "type" | "tag" | "in" | "project" | "source" | "is", value: string): string {
  return `${kind}:${value.trim().normalize("NFC").toLowerCase()}`;
}

export function isBookText({ types }: Entry): boolean {
  return types.some((type) => label("type", type) === BOOK_LABEL);
}

export function isTypeLabel(label: string): boolean {
  return label.startsWith("type:");
}

/** Every label by which a selection can find a concept. */
export function labelsOf({ path, types, tags, project, pin, sourceNames = [] }: Entry): string[] {
  const foldersBelowRoot = foldersOf(path).slice(0, -1);
  const labels = [
    ...types.map((type) => label("type", type)),
    ...tags
      .slice(0, MAX_TAGS)
      .flatMap(withParentTags)
      .map((tag) => label("tag", tag)),
    ...[path, ...foldersBelowRoot].map((place) => label("in", place)),
    ...keysOfNote(project).map((key) => label("project", key)),
    ...sourceNames.map((name) => label("source", name)),
    ...(isReserved(path) ? [RESERVED_LABEL] : []),
    ...(pin ? [PINNED_LABEL] : []),
  ];
  return [...new Set(labels)];
}

/** A nested tag such as `area/billing` also counts as `area`. */
function withParentTags(tag: string): string[] {
  const levels = tag.split("/", MAX_TAG_LEVELS);
  const parents = levels.map((_, depth) => levels.slice(0, depth + 1).join("/"));
  return [tag, ...parents].filter(Boolean);
}
