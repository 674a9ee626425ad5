import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { localDay } from "@librarian/base/day";
import { eventually, writeFiles } from "../../../../test/support/scratch.ts";
import { found, note, open, put } from "../bundle.fixture.ts";
import { printHits } from "../print/hits.ts";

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
  expect(printHits(hits, "margin", 1000)).toMatch(/^1\. \/new\.md[\s\S]*2\. \/old\.md\n.*deprecated/);
});

test("a hit shows its heading, its date and how far to trust it", async () => {
  const reviewed = "generated: {by: a/1, at: 2026-01-02T00:00:00Z}\nverified: {by: human:x, at: 2026-01-03T00:00:00Z}";
  await using kb = open({
    "a.md": note("# Setup\n\nkiwi", `${reviewed}\nstatus: draft\nstale_after: 2026-02-01T00:00:00Z`),
    "b.md": note("mango"),
  });
  const print = async (text) => printHits((await kb.search({ text, limit: 1 })).hits, text, 1000);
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
  expect(printHits(hits, "make", 1000)).toEndWith("\n   Run:\n   ```sh\n   make one\n   make two\n   ```");
});

test("a note with no type shows its text without its properties, which are still found", async () => {
  await using kb = open({ "a.md": "---\nauthor: Wombat\n---\nA kiwi.\n" });
  expect((await kb.search({ text: "kiwi", limit: 1 })).hits[0].passage).toBe("A kiwi.");
  expect(await found(kb, "wombat")).toEqual(["/a.md"]);
});

const printed = async (kb, text, budget = 3500) => printHits((await kb.search({ text, limit: 8 })).hits, text, budget);
const chatter = (count) => Array.from({ length: count }, (_, i) => `Remark ${i} is about nothing much.`).join("\n");

test.each([
  ["who has 10.0.1.20", "The printer is 10.0.20.1", "The scanner in the hall upstairs is 10.0.1.20"],
  ["v2.13.4", "Pinned to v2.4.13", "The last build that worked was v2.13.4"],
  ["src/api/client.ts", "See api/src/client.ts", "The retries are all written in src/api/client.ts"],
  ["ADR 4", "ADR 014, see ADR 041", "This was decided in ADR 004 at some length"],
  ["🦉", "An owl", "Night shift 🦉"],
  ["Datenbank", "Daten", "Wir sichern die Datenbanken"],
  ["сервера", "сервис", "Наш сервер"],
])("%j prefers its exact match", async (query, other, text) => {
  await using kb = open({ "a.md": note(other), "hit.md": note(text) });
  expect((await found(kb, query))[0]).toBe("/hit.md");
});

test("a note is found by its properties and its file's name, but not by bookkeeping", async () => {
  const fields = "title: Holiday\nowner: harbourmaster\nresource: gs://lighthouse\ngenerated: {by: otter/1}";
  await using kb = open({ "zanzibar-trip.md": note("Pack light.", fields), "other.md": note("Else") });
  for (const query of ["harbourmaster", "lighthouse", "zanzibar"]) {
    expect(await printed(kb, query)).toMatch(/^1\. \/zanzibar-trip\.md\n.*\n {3}Pack light\.$/);
  }
  expect(await found(kb, "otter")).toEqual([]);
});

test("a note's exact title or alias beats a page that links to it by that name", async () => {
  await using kb = open({
    "home.md": note("[[Kiln firing]], and again [[Kiln firing]]. Also [[Bisque]], [[Bisque]].", "title: Home"),
    "kiln.md": note(`Start slowly.\n${chatter(60)}`, "title: Kiln firing\naliases: [Bisque]"),
  });
  for (const query of ["Kiln firing", "bisque"]) {
    expect(await printed(kb, query)).toMatch(/^1\. \/kiln\.md\n.*\n {3}Start slowly\./);
  }
});

test("a phrase is found below hundreds of better matches for its one telling word", async () => {
  const others = many(300, (i) => [`${i}.md`, note("A quay.")]);
  await using kb = open({ ...others, "hit.md": note("We all met on the quay that evening.") });
  expect((await found(kb, "on the quay"))[0]).toBe("/hit.md");
});

test("a reply shows the lines that answer, from all over a note, within its budget", async () => {
  const text = `${chatter(40)}\nThe broker's port is 8884.\n${chatter(40)}\n## Access\n\nThe broker needs a login.`;
  await using kb = open({ "a.md": note(text), ...many(7, (i) => [`${i}.md`, note(`A broker.\n${chatter(60)}`)]) });
  const reply = await printed(kb, "broker port and login", 1500);
  expect(reply).toContain("The broker's port is 8884.");
  expect(reply).toContain("The broker needs a login.");
  expect(reply.length).toBeLessThanOrEqual(1500);
});

test("a line that answers in another word is the one that is shown", async () => {
  await using kb = open({ "a.md": note(`${chatter(40)}\nWe bought the kiln in March.\n${chatter(40)}`) });
  expect(await printed(kb, "purchase or buy", 200)).toContain("We bought the kiln in March.");
});

test("code, a table and a wrapped sentence are shown whole", async () => {
  const code = "Restart it with:\n```py\nif stuck:\n    restart()\nwait()\n```";
  const table = "| Host | Role |\n|---|---|\n| otter | cache |\n| heron | queue |";
  const wrapped = "The kiln must cool for a day\nbefore anyone opens it.";
  const quoted = "The potter said:\n> Glaze it twice.";
  await using kb = open({ "a.md": note([code, table, wrapped, quoted].join(`\n\n${chatter(26)}\n\n`)) });
  expect(await printed(kb, "stuck", 300)).toContain(code.replaceAll("\n", "\n   "));
  expect(await printed(kb, "heron", 300)).toContain(table.replaceAll("\n", "\n   "));
  expect(await printed(kb, "potter", 150)).toContain(quoted.replace("\n", "\n   "));
  expect(await printed(kb, "kiln", 300)).toContain(wrapped.replace("\n", " "));
});

test("a machine's confirmation is marked", async () => {
  await using kb = open({ "a.md": note("kiwi", "verified: {by: process:ci, at: 2026-01-03T00:00:00Z}") });
  expect(await printed(kb, "kiwi")).toContain("machine-confirmed");
});

test("since and until take whole local days, before ranking and in listings", async () => {
  const dated = (time) => note(`${"filler ".repeat(80)}widget`, `updated: ${time}`);
  await using kb = open({
    ...many(100, (i) => [`${i}.md`, note("widget widget", "updated: 2020-01-01")]),
    "before.md": dated("2024-02-29T23:59:59"),
    "first.md": dated("2024-03-01"),
    "last.md": dated("2024-03-31T23:59:59"),
    "after.md": dated("2024-04-01"),
  });
  const march = { since: "2024-03-01", until: " 2024-03-31" };
  expect(await found(kb, "widget", { ...march, limit: 2 })).toEqual(["/first.md", "/last.md"]);
  expect(await found(kb, "", march)).toEqual(["/last.md", "/first.md"]);
  expect(await found(kb, "widget", { since: "2024-03-31T23:59", until: "" })).toEqual(["/after.md", "/last.md"]);
  expect(await kb.search({ text: "widget", limit: 5, until: "2019-12-31" })).toMatchObject({
    hits: [],
    filtered: true,
  });
});

test.each([
  [{ since: "01/02/2024" }, "not a date"],
  [{ until: "2024-02-30" }, "not a date"],
  [{ since: "2024-02-02", until: "2024-02-01" }, "Swap them"],
])("the period %j is refused", async (period, message) => {
  await using kb = open({ "a.md": note("widget") });
  await expect(found(kb, "widget", period)).rejects.toThrow(message);
});

test.each([
  ["created: 2021-01-01", "2021-01-01"],
  ["created: 2021-01-01\nDate: 2021-02-02 10:30", "2021-02-02"],
  ["date: 2021-02-02\nupdated: 2021-03-03", "2021-03-03"],
  ["created: 2021-01-01\nupdated: last week", "2021-01-01"],
  ["updated: 2021-03-03\ngenerated: { by: a/1, at: 2021-04-04T12:00:00 }", "2021-04-04"],
  ["date: 2999-01-01", localDay(new Date())],
])("a fresh clone of a note with %j is dated %s", async (fields, day) => {
  await using kb = open({ "a.md": note("widget", fields) });
  expect(await found(kb, "widget", { since: day, until: day })).toEqual(["/a.md"]);
});

test("a #tag in the text is a tag, but not in code, a URL or a word", async () => {
  await using kb = open({
    "tagged.md": note("#pottery at the start, and #Töpfern/Glasur. Issue #12, colour #ff0000."),
    "item.md": note("# Kiln\r\n\r\n- [ ] fire it #Pottery", "tags: [kiln]"),
    "not.md": note(
      "`a #pottery` https://example.com/#pottery a#pottery [x](#pottery) \\#pottery\n\n```\n#pottery\n```\n\n# pottery",
    ),
  });
  const tagged = async (...tags) => (await kb.find({ tags })).map(({ path }) => path);
  expect(await tagged("pottery")).toEqual(["/item.md", "/tagged.md"]);
  expect([await tagged("#töpfern"), await tagged("kiln", "pottery")]).toEqual([["/tagged.md"], ["/item.md"]]);
  expect([await tagged("12"), await tagged("ff0000")]).toEqual([[], []]);
});

test("a person's prose in index.md and log.md is found, and generated entries are not", async () => {
  await using kb = open(
    {
      "index.md": "# Home\r\n\r\nWelcome to my allotment.\r\n",
      "log.md": "# Log\n\n## 2024-01-01\n\n- Dug the allotment\n",
    },
    { watch: true },
  );
  await put(kb, { "beds/rhubarb.md": note("Forced in March", "title: Rhubarb") }, "Planted rhubarb");
  kb.rescan();
  const search = async (text) => (await found(kb, text, { withReserved: true })).sort();
  expect(await search("allotment")).toEqual(["/index.md", "/log.md"]);
  expect(await search("rhubarb beds fact")).toEqual(["/beds/rhubarb.md"]);
  expect(await found(kb, "allotment")).toEqual([]);
  expect(await kb.inventory()).toMatchObject({ concepts: 1, problems: [] });

  writeFiles(kb.root, { "index.md": "# Home\n" });
  await eventually(async () => (await search("allotment")).join() === "/log.md");
});
