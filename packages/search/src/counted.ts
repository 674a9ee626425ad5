import { aboutText, type TermCounter } from "./term-counter.ts";
import type { Passage, SearchDocument } from "./types.ts";

/** A document with its words counted: all that the tables store of it. It is plain data, so another thread can make it. */
export interface CountedDocument {
  id: string;
  weight: number;
  labels: string[];
  title: string;
  description: string;
  /** One a line. */
  tags: string;
  passages: (Passage & { hash: number; tokens: string; length: number })[];
}

export function countWords(document: SearchDocument, counter: TermCounter): CountedDocument {
  const title = document.title.toWellFormed();
  const description = document.description?.toWellFormed() ?? "";
  const tags = document.tags?.join("\n").toWellFormed() ?? "";
  const about = aboutText(title, description, tags);
  const given = document.passages.length > 0 ? document.passages : [{ heading: "", text: "", offset: 0 }];
  const passages = given.map((passage, at) => {
    const [heading, text] = [passage.heading.toWellFormed(), passage.text.toWellFormed()];
    const { tokens, length } = counter.tokens(about, heading, text);
    const hash = hashOf(title, at === 0 ? description : "", heading, text);
    return { heading, text, offset: passage.offset, hash, tokens, length };
  });
  const labels = [...new Set(document.labels)];
  return { id: document.id, weight: document.weight ?? 1, labels, title, description, tags, passages };
}

/** 53 bits, the most that a number holds exactly. */
function hashOf(...fields: string[]): number {
  return Number(Bun.hash.xxHash64(fields.join("\0")) >> 11n);
}
