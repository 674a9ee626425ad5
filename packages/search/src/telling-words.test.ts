import { expect, test } from "bun:test";
import { ids, indexOf, note } from "./documents.fixture.ts";

const series = (stem, length) => Array.from({ length }, (_, n) => `${stem}${n}`).join(" ");
const common = series("word", 40);
const rare = series("unusual", 10);
const notes = (length) => Array.from({ length }, (_, n) => note(`n${n}`, common));
const large = indexOf([...notes(200), note("alike", rare)]);

test("a long text is cut to its rare words, which find the passage like it", async () => {
  const query = large.tellingWords(`${common} ${rare}`);
  expect(query).toBe(rare);
  expect(await ids(large, query)).toEqual(["alike"]);
});

test("a long text of common words keeps a few", () => {
  expect(large.tellingWords(common).split(" ")).toHaveLength(8);
});

test("a short text stays whole, and so does any text in a small index", () => {
  expect(large.tellingWords("The word1 is 10.0.1")).toBe("The word1 is 10.0.1");
  expect(indexOf(notes(3)).tellingWords(common)).toBe(common);
});
