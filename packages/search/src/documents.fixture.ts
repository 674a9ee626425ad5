import { Database } from "bun:sqlite";
import { SearchIndex, toPassages } from "./index.ts";

export const note = (id, text, more = {}) => ({
  id,
  title: "",
  passages: toPassages([{ heading: "", text, offset: 0 }]),
  ...more,
});

export const numberedNotes = (length) => Array.from({ length }, (_, n) => note(`n${n}`, `hound number ${n}`));

export function indexOf(documents, options, db = new Database(":memory:")) {
  const index = new SearchIndex(db, options);
  db.transaction(() => {
    for (const document of documents) index.put(document);
  })();
  return index;
}

export const ids = async (index, text, more = {}) =>
  (await index.search({ text, limit: 10, ...more })).hits.map((hit) => hit.id);
