import type { Passage, SearchDocument } from "../types.ts";
import { documentText, type TermCounter } from "./term-counter.ts";
import { spelledOut } from "./words.ts";

/** A document with its words counted: all that the tables store of it. It is plain data, so another thread can make it. */
export interface CountedDocument {
  isCounted: true;
  id: string;
  weight: number;
  labels: string[];
  title: string;
  description: string;
  /** One tag per line. */
  tags: string;
  passages: (Passage & { hash: number; tokens: string; length: number })[];
}

/**
 * Prepares a document for `SearchIndex.putAll`. A document with no passage gets one empty passage. `hashOf` gives
 * the key of a passage's vectors.
 */
export function countWords(document: SearchDocument, counter: TermCounter, hashOf = hash53): CountedDocument {
  const title = document.title.toWellFormed();
  const description = document.description?.toWellFormed() ?? "";
  const tags = document.tags?.join("\n").toWellFormed() ?? "";
  const about = documentText(title, description, tags);
  const given = document.passages.length > 0 ? document.passages : [{ heading: "", text: "", offset: 0 }];
  const passages = given.map((passage, at) => {
    const heading = passage.heading.toWellFormed();
    const text = passage.text.toWellFormed();
    const { tokens, length } = counter.tokens(about, heading, text);
    const hash = hashOf(spelledOut(title), at === 0 ? description : "", heading, text);
    return { heading, text, offset: passage.offset, hash, tokens, length };
  });
  const labels = [...new Set(document.labels)];
  return { isCounted: true, id: document.id, weight: document.weight ?? 1, labels, title, description, tags, passages };
}

/** A hash of 53 bits, the most that a JavaScript number holds exactly. */
function hash53(...fields: string[]): number {
  return Number(Bun.hash.xxHash64(fields.join("\0")) >> 11n);
}
