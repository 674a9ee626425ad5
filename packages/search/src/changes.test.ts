import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { scratch } from "../../../test/support/scratch.ts";
import { ids, indexOf, note } from "./documents.fixture.ts";
import { SearchIndex } from "./index.ts";

const word = fc.constantFrom("otter", "otters", "heron", "River", "getUserById", "鍵長", "café", "the", "\0", "\ud800");
const text = fc.array(word, { maxLength: 6 }).map((list) => list.join(" "));
const id = fc.constantFrom("a", "b", "c", "d", "e");
const document = fc.record({
  id,
  title: text,
  description: text,
  labels: fc.subarray(["x", "y"]),
  weight: fc.constantFrom(1, 0.5),
  passages: fc.array(fc.record({ heading: text, text, offset: fc.nat(99) }), { maxLength: 3 }),
});

/** Two connections to one file, as two processes would have. */
function sharedFile() {
  const file = join(scratch(), "index.db");
  const [writing, reading] = [new Database(file), new Database(file)];
  writing.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF");
  return { db: writing, writer: new SearchIndex(writing), reader: new SearchIndex(reading) };
}

test("after any changes, by this connection or another, an index ranks like one built from nothing", async () => {
  const steps = fc.array(fc.tuple(fc.oneof(document, document, id), text), { minLength: 5, maxLength: 15 });
  const property = fc.asyncProperty(steps, fc.subarray(["x"]), async (changes, all) => {
    const { writer, reader } = sharedFile();
    const documents = new Map();
    for (const [change, text] of changes) {
      if (typeof change === "string") {
        writer.remove(change);
        documents.delete(change);
      } else {
        writer.put(change);
        documents.set(change.id, change);
      }
      const query = { text, limit: 4, perDocument: 2, filter: { all } };
      const expected = await indexOf([...documents.values()].reverse()).search(query);
      expect(await writer.search(query)).toEqual(expected);
      expect(await reader.search(query)).toEqual(expected);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a reader catches up after more removals than the tables remember", async () => {
  const { db, writer, reader } = sharedFile();
  const notes = Array.from({ length: 1500 }, (_, n) => note(`n${n}`, `otter ${"fur ".repeat(n % 7)}`));
  db.transaction(() => notes.map((each) => writer.put(each)))();
  const query = { text: "otter", limit: 5 };
  await reader.search(query);
  db.transaction(() => notes.slice(0, 1200).map((each) => writer.remove(each.id)))();
  expect(await reader.search(query)).toEqual(await indexOf(notes.slice(1200)).search(query));
});

test("what is kept in memory of a common word and label follows a change", async () => {
  const index = indexOf(Array.from({ length: 600 }, (_, n) => note(`n${n}`, "otter swims", { labels: ["x"] })));
  const first = () => ids(index, "otter", { limit: 1, filter: { all: ["x"] } });
  expect(await first()).toEqual(["n0"]);
  index.put(note("new", "otter otter", { labels: ["x"] }));
  expect(await first()).toEqual(["new"]);
});

test("a change that is rolled back leaves no trace, even if it was searched", async () => {
  const { db, writer } = sharedFile();
  db.run("BEGIN");
  writer.put(note("ghost", "otter"));
  expect(await ids(writer, "otter")).toEqual(["ghost"]);
  db.run("ROLLBACK");
  writer.put(note("real", "otter"));
  expect(await ids(writer, "otter")).toEqual(["real"]);
});

test("a reader follows tables that were dropped and made again", async () => {
  const { db, writer, reader } = sharedFile();
  writer.put(note("old", "otter"));
  await ids(reader, "otter");
  for (const table of ["postings", "terms", "documents", "passages", "labels", "removals", "state"]) {
    db.run(`DROP TABLE search_${table}`);
  }
  new SearchIndex(db).put(note("new", "otter"));
  expect(await ids(reader, "otter")).toEqual(["new"]);
});

test("a passage of 150,000 distinct words is indexed and removed whole", async () => {
  const text = Array.from({ length: 150_000 }, (_, n) => `w${n}`).join(" ");
  const index = indexOf([{ id: "vast", title: "", passages: [{ heading: "", text, offset: 0 }] }, note("b", "w7")]);
  expect(await ids(index, "w149999")).toEqual(["vast"]);
  index.remove("vast");
  expect(index.explain("w7 w149999").map(({ passages }) => passages)).toEqual([1, 0]);
});

test("the first few hits are the start of the whole ranking, whatever the weights and boosts", async () => {
  const spread = Array.from({ length: 300 }, (_, n) =>
    note(`n${n}`, `${"otter ".repeat(1 + (n % 13))}${"fur ".repeat((n * 7) % 31)}`, {
      weight: [1, 0.5, 2][n % 3],
      labels: n % 5 === 0 ? ["x"] : [],
    }),
  );
  const index = indexOf(spread);
  const boost = [{ label: "x", factor: 3 }];
  const all = await ids(index, "otter", { limit: Infinity, boost });
  expect(all).toHaveLength(300);
  expect(await ids(index, "otter", { limit: 7, boost })).toEqual(all.slice(0, 7));
});
