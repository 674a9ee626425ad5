import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { SearchIndex } from "../index.ts";
import { FixedIndex, indexDataOf } from "./index.ts";

const WORDS =
  "deploy deploys deployment Datenbank Datenbanken 10.0.1 a_b été 数据库 𠮷野家 база базами the 007 7 x-ray".split(" ");
const text = fc.array(fc.oneof(fc.constantFrom(...WORDS), fc.string({ unit: "grapheme", maxLength: 4 })));
const sentence = text.map((words) => words.join(" "));
const document = fc.record({
  title: sentence,
  description: sentence,
  labels: fc.subarray(["a", "b", "c"]),
  weight: fc.constantFrom(0.4, 1),
  passages: fc.array(fc.record({ heading: sentence, text: sentence, offset: fc.nat() }), { maxLength: 3 }),
});

test("an index that went through JSON gives the hits and scores that SQLite gives", async () => {
  let hits = 0;
  const same = fc.asyncProperty(fc.array(document), fc.array(sentence), async (given, queries) => {
    const documents = given.map((fields, at) => ({ id: String(at), ...fields }));
    using db = new Database(":memory:");
    const stored = new SearchIndex(db);
    for (const one of documents) stored.put(one);
    const fixed = new FixedIndex(JSON.parse(JSON.stringify(indexDataOf(documents))));
    for (const text of queries) {
      const query = { text, limit: 5, filter: { none: ["c"] }, boost: [{ label: "a", factor: 2 }] };
      const expected = await stored.search(query);
      expect(await fixed.search(query)).toEqual(expected);
      expect(fixed.explain(text)).toEqual(stored.explain(text));
      hits += expected.hits.length;
    }
  });
  await fc.assert(same, { seed: 20, numRuns: 60 });
  expect(hits).toBeGreaterThan(100);
});
