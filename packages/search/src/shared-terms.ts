import { queryTerms } from "./words/query-terms.ts";

/** The distinct terms of a text, without words such as "the" unless it has no others. At most a thousand. */
export function contentTerms(text: string): Set<string> {
  return new Set(queryTerms(text).keys());
}

/** The share of the shorter text's terms that the other has too, from 0 to 1. */
export function sharedTerms(a: string, b: string): number {
  const first = contentTerms(a);
  const second = contentTerms(b);
  return first.intersection(second).size / (Math.min(first.size, second.size) || 1);
}
