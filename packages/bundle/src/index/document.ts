import { type Heading, outline, sections } from "@librarian/okf";
import { type SearchDocument, toPassages } from "@librarian/search";
import { isConflictPath } from "../paths.ts";
import type { Concept } from "../types.ts";
import { isBookText, labelsOf } from "./labels.ts";
import { searchedProperties } from "./properties.ts";

/** What multiplies the score of a deprecated concept, of a conflicting copy, and of a book's text. */
const DEPRECATED_WEIGHT = 0.5;
const CONFLICT_WEIGHT = 0.3;
const BOOK_WEIGHT = 0.7;

/** A concept as the search engine takes it. */
export function toDocument(
  concept: Concept,
  headings: Heading[] = outline(concept.text, concept.bodyStart).headings,
): SearchDocument {
  const labels = labelsOf(concept);
  // A block that gave no fields is searched as text, since it may really be prose between two rules.
  const isUnread = Object.keys(concept.frontmatter).length === 0;
  const head = { heading: "", text: isUnread ? concept.text.slice(0, concept.bodyStart) : "", offset: 0 };
  return {
    id: concept.path,
    title: [concept.title, ...concept.aliases].join("\n"),
    description: concept.description,
    tags: [...concept.tags, searchedProperties(concept)],
    labels,
    weight:
      (isConflictPath(concept.path) ? CONFLICT_WEIGHT : 1) *
      (concept.status === "deprecated" ? DEPRECATED_WEIGHT : 1) *
      (isBookText(concept) ? BOOK_WEIGHT : 1),
    passages: toPassages([head, ...sections(concept.text, headings, concept.bodyStart)]),
  };
}
