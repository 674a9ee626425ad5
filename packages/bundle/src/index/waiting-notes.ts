// Where inbox notes stand among hits. Until a worker files them, nothing else says which of two statements is the later.

import { modifiedIn } from "@librarian/base/files";
import { contentTerms, sharedTerms } from "@librarian/search";
import { isInboxNote } from "../paths.ts";
import type { ConceptHit } from "../types.ts";
import type { BundleIndex } from "./bundle-index.ts";

/** The share of the shorter text's terms that makes two texts alike. */
const ALIKE = 0.5;

/** Whether two texts may be about the same thing. Their numbers do not count, since a newer one may differ in those. */
export function resembles(a: string, b: string): boolean {
  const withoutNumbers = (text: string): string => text.replace(/\b\d+\b/g, "");
  return sharedTerms(withoutNumbers(a), withoutNumbers(b)) >= ALIKE;
}

/** Puts an unfiled note above an older hit that it resembles, if it matches all of the query that the older one does. */
export function newerNotesFirst(index: BundleIndex, hits: ConceptHit[], query: string): ConceptHit[] {
  const notes = hits.filter((hit) => isInboxNote(hit) && !hit.correction && hit.status !== "deprecated");
  const matched = (hit: ConceptHit): Set<string> =>
    contentTerms(query).intersection(contentTerms(`${hit.title} ${hit.heading} ${hit.passage}`));
  const modified = ({ path }: ConceptHit): number => modifiedIn(index.signature(path));
  const isNewer = (a: ConceptHit, b: ConceptHit): boolean =>
    a.date === b.date ? modified(a) > modified(b) : a.date > b.date;
  const ordered = [...hits];
  for (const note of notes) {
    const at = ordered.indexOf(note);
    const noteMatches = matched(note);
    const older = ordered
      .slice(0, at)
      .findIndex(
        (hit) =>
          hit.project === note.project &&
          isNewer(note, hit) &&
          matched(hit).isSubsetOf(noteMatches) &&
          resembles(note.passage, hit.passage),
      );
    if (older !== -1) ordered.splice(older, 0, ...ordered.splice(at, 1));
  }
  return ordered;
}

/** Puts each waiting correction just after the best hit that it concerns, or last. It is an order, and no fact. */
export function correctionsBeside(hits: ConceptHit[]): ConceptHit[] {
  const facts = hits.filter((hit) => !hit.correction);
  const concerned = ({ passage }: ConceptHit): ConceptHit | undefined =>
    facts.find((hit) => passage.includes(hit.path)) ??
    facts.find((hit) => resembles(passage, `${hit.title} ${hit.passage}`));
  const corrections = Map.groupBy(
    hits.filter((hit) => hit.correction),
    concerned,
  );
  return [...facts.flatMap((hit) => [hit, ...(corrections.get(hit) ?? [])]), ...(corrections.get(undefined) ?? [])];
}
