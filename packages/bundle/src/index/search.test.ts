import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { found, note, open } from "../bundle.fixture.ts";
import { printHits } from "../print-concepts.ts";

const many = (count, file) => Object.fromEntries(Array.from({ length: count }, (_, i) => file(i)));

test.each([
  ["revenue?", "Annual revenue"],
  ["don't", "We don't deploy"],
  ["C++", "Written in C++"],
  ["a:b", "The ratio a:b"],
  ["DO NOT USE FIND /", "Never use find on the root"],
  ['"unclosed quote', "An unclosed quote"],
  ["鍵長", "暗号の鍵長を推定する"],
  ["user id", "Call getUserById"],
  ["cafe", "The café"],
])("%j finds %j", async (query, text) => {
  await using kb = open({ "hit.md": note(text), "other.md": note("Something else") });
  expect((await found(kb, query))[0]).toBe("/hit.md");
});

test("filters apply before ranking", async () => {
  const strong = many(500, (i) => [`big/${i}.md`, note("widget widget widget")]);
  await using kb = open({ ...strong, "small/one.md": note(`${"filler ".repeat(80)}widget`, "tags: [rare]") });
  expect(await found(kb, "widget", { folder: "small/" })).toEqual(["/small/one.md"]);
  expect(await found(kb, "widget", { tags: ["Rare"] })).toEqual(["/small/one.md"]);
  expect(await found(kb, "", { folder: "/small" })).toEqual(["/small/one.md"]);
});

test("a selection means the same to a search and to a listing", async () => {
  const tagged = note("kiwi", "tags: [area/billing]");
  await using kb = open({ "a.md": tagged, "b.md": tagged, "c.md": note("kiwi") });
  const selection = { type: "fact", tags: ["#Area"], exclude: ["/a.md"] };
  expect((await kb.find(selection)).map(({ path }) => path)).toEqual(["/b.md"]);
  for (const text of ["kiwi", ""]) {
    expect(await kb.search({ text, limit: 5, ...selection })).toMatchObject({
      hits: [{ path: "/b.md" }],
      filtered: true,
    });
    expect(await kb.search({ text, limit: 5, project: "api" })).toMatchObject({ filtered: false });
  }
});

test("a replacement comes before what it replaces, which is marked", async () => {
  await using kb = open({
    "old.md": note("Margin margin margin. See [the new one](/new.md).", "title: Margin\nstatus: deprecated"),
    "new.md": note(`${"filler ".repeat(80)}margin`),
    ...many(10, (i) => [`${i}.md`, note("other")]),
  });
  const { hits } = await kb.search({ text: "margin", limit: 5 });
  expect(printHits(hits, "margin", 100)).toMatch(/^1\. \/new\.md[\s\S]*2\. \/old\.md\n.*deprecated/);
});

test("a hit shows its heading, its date and how far to trust it", async () => {
  const reviewed = "generated: {by: a/1, at: 2026-01-02T00:00:00Z}\nverified: {by: human:x, at: 2026-01-03T00:00:00Z}";
  await using kb = open({
    "a.md": note("# Setup\n\nkiwi", `${reviewed}\nstatus: draft\nstale_after: 2026-02-01T00:00:00Z`),
    "b.md": note("mango"),
  });
  const print = async (text) => printHits((await kb.search({ text, limit: 1 })).hits, text, 100);
  const old = new Date(Date.now() - 120 * 86_400_000);
  utimesSync(`${kb.root}/b.md`, old, old);
  expect(await print("kiwi")).toBe(
    "1. /a.md\n   a > Setup (2026-01-02, human-reviewed, draft, possibly stale: it expired on 2026-02-01)\n   kiwi",
  );
  expect(await print("mango")).toContain(`(${old.toISOString().slice(0, 10)})`);
});

test("the caller's project wins a tie", async () => {
  await using kb = open({ "a.md": note("Use npm", "project: alpha"), "b.md": note("Use npm", "project: beta") });
  expect(await found(kb, "npm", { project: "beta" })).toEqual(["/b.md", "/a.md"]);
});

test("books do not crowd out notes", async () => {
  const books = many(20, (i) => [`books/${i}.md`, "---\ntype: Book Text\ntitle: Cache\n---\ncache cache cache"]);
  await using kb = open({ ...books, ...many(3, (i) => [`${i}.md`, note(`${"filler ".repeat(80)}cache`)]) });
  expect(await found(kb, "cache", { limit: 5 })).toEqual(expect.arrayContaining(["/0.md", "/1.md", "/2.md"]));
});

test("a hit keeps the lines of its code", async () => {
  await using kb = open({ "a.md": note("Run:\n\n```sh\nmake one\nmake two\n```") });
  const { hits } = await kb.search({ text: "make", limit: 1 });
  expect(printHits(hits, "make", 100)).toEndWith("\n   Run:\n   ```sh\n   make one\n   make two\n   ```");
});

test("a note with no type shows its text without its properties, which are still found", async () => {
  await using kb = open({ "a.md": "---\nauthor: Wombat\n---\nA kiwi.\n" });
  expect((await kb.search({ text: "kiwi", limit: 1 })).hits[0].passage).toBe("A kiwi.");
  expect(await found(kb, "wombat")).toEqual(["/a.md"]);
});
