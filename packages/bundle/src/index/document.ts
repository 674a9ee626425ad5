import { type Heading, outline, sections } from "@librarian/okf";
import { type Filter, type SearchDocument, toPassages } from "@librarian/search";
import { foldersOf, normalizePath } from "../paths.ts";
import type { Concept, Entry, Selection } from "../types.ts";

export const BOOK_LABEL = label("type", "Book Text");

/** A concept as the search engine takes it. */
export function toDocument(
  concept: Concept,
  headings: Heading[] = outline(concept.text, concept.bodyStart).headings,
): SearchDocument {
  const labels = labelsOf(concept);
  // Broken frontmatter is searched as text, since its fields may not all have been read. So is what may not be any.
  const doubtful = concept.problems.some(({ severity }) => severity === "error");
  const head = { heading: "", text: doubtful ? concept.text.slice(0, concept.bodyStart) : "", offset: 0 };
  return {
    id: concept.path,
    title: [concept.title, ...concept.aliases].join(", "),
    description: concept.description,
    tags: concept.tags,
    labels,
    weight: (concept.status === "deprecated" ? 0.5 : 1) * (labels.includes(BOOK_LABEL) ? 0.7 : 1),
    passages: toPassages([head, ...sections(concept.text, headings, concept.bodyStart)]),
  };
}

export function toFilter({ type = [], tags = [], folder = "/" }: Selection): Required<Pick<Filter, "all" | "any">> {
  const within = normalizePath(folder);
  return {
    all: [...tags.map((tag) => label("tag", tag.replace(/^#/, ""))), ...(within === "/" ? [] : [label("in", within)])],
    any: [type].flat().flatMap((name) => (name ? [label("type", name)] : [])),
  };
}

export function isSelected(entry: Entry, selection: Selection): boolean {
  const { all, any } = toFilter(selection);
  const labels = labelsOf(entry);
  return all.every((one) => labels.includes(one)) && (any.length === 0 || any.some((one) => labels.includes(one)));
}

export function label(kind: "type" | "tag" | "in" | "project", value: string): string {
  return `${kind}:${value.trim().normalize("NFC").toLowerCase()}`;
}

export function labelsOf({ path, types, tags, project }: Entry): string[] {
  // A nested tag such as `area/billing` is also under `area`.
  const nested = tags.flatMap((tag) => [tag, ...foldersOf(`/${tag}`).map((parent) => parent.slice(1))]).filter(Boolean);
  return [
    ...new Set([
      ...types.map((type) => label("type", type)),
      ...nested.map((tag) => label("tag", tag)),
      ...[path, ...foldersOf(path).slice(0, -1)].map((within) => label("in", within)),
      ...(project ? [label("project", project)] : []),
    ]),
  ];
}
