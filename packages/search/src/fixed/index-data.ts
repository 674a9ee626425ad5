import type { Passage, SearchDocument } from "../types.ts";
import { countWords } from "../words/count-words.ts";
import { TermCounter } from "../words/term-counter.ts";

/** A whole word index as plain JSON. A passage's key is its place in `passages`. */
export interface IndexData {
  documents: { key: number; id: string; weight: number; title: string; labels: string[]; lengths: number[] }[];
  passages: Passage[];
  /** Every token, such as `deploy_3`, in order, each followed by a space and the keys of its passages: `deploy_3 0,7`. */
  postings: string[];
}

/** Indexes documents, whose ids must differ. It needs no database, and nothing of Bun's. */
export function indexDataOf(documents: SearchDocument[]): IndexData {
  const counter = new TermCounter();
  const data: IndexData = { documents: [], passages: [], postings: [] };
  const keysByToken = new Map<string, number[]>();
  for (const document of documents) {
    const { id, weight, title, labels, passages } = countWords(document, counter, noVectors);
    const lengths = passages.map(({ length }) => length);
    data.documents.push({ key: data.passages.length, id, weight, title, labels, lengths });
    for (const { heading, text, offset, tokens } of passages) {
      for (const token of tokens.split(" ").filter(Boolean)) {
        const keys = keysByToken.get(token) ?? [];
        keys.push(data.passages.length);
        keysByToken.set(token, keys);
      }
      data.passages.push({ heading, text, offset });
    }
  }
  data.postings = [...keysByToken].map(([token, keys]) => `${token} ${keys}`).sort();
  return data;
}

function noVectors(): number {
  return 0;
}
