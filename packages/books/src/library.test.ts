import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { undo } from "@librarian/bundle";
import { scratch, snapshot } from "../../../test/support/scratch.ts";
import { hasBooks } from "./book-files.ts";
import { checkBooks } from "./doctor.ts";
import { LOCKS, openLibrary, pdfFile } from "./library.fixture.ts";
import { addedText, contentsText, listText, readingText, resultsText } from "./result-text.ts";

describe("a library of two books and a note", () => {
  const note = "---\ntype: Fact\ntitle: Office\n---\nAmong many other things, the spare valve is kept in the drawer.\n";
  const { root, bundle, library } = openLibrary({ "office.md": note });
  const pages = async (query) => (await library.search(query)).hits.map((hit) => `${hit.book.id} p.${hit.page}`);
  let added = null;

  beforeAll(async () => {
    await library.add(pdfFile("Valves.pdf", Array(500).fill("spring valve, spring valve")), { shelf: "work/plumbing" });
    const source = pdfFile("Lock book (2nd).PDF", LOCKS);
    added = await library.add(source, { shelf: " Trades " });
    rmSync(source);
  });
  afterAll(() => bundle.close());

  test("adding reports the page that is only an image", () => {
    expect(addedText(added)).toBe(
      [
        "Added The Lock Book (Lock book (2nd).PDF), 4 pages, 2 chapters, shelf Trades",
        "book_id: lock-book-2nd",
        "No text on page 2: blank, or only an image, which search cannot see.",
      ].join("\n"),
    );
  });

  test("a hit names the book, both page numbers and the chapter, with the PDF gone", async () => {
    expect(resultsText(await library.search({ query: "stump" }))).toStartWith(
      "1. lock-book-2nd p.4\n   printed page 129 | The Lock Book (Lock book (2nd).PDF) | Levers > Gates\n   Gates Each lever has a gate for the stump.",
    );
  });

  test("neither the outline nor the notice on an empty page is a hit", async () => {
    expect(await pages({ query: "tumblers" })).toEqual(["lock-book-2nd p.1"]);
    expect(await pages({ query: "text" })).toEqual([]);
  });

  test("one weak match is found under a filter, past 500 strong ones", async () => {
    expect(await pages({ query: "spring", limit: 40 })).not.toContain("lock-book-2nd p.3");
    expect(await pages({ query: "spring", bookId: "lock-book-2nd" })).toEqual(["lock-book-2nd p.3"]);
    expect(await pages({ query: "spring", shelf: "trades" })).toEqual(["lock-book-2nd p.3"]);
    expect(await pages({ query: "spring", shelf: "work" })).toHaveLength(8);
  });

  test("a filtered miss says when other books match", async () => {
    expect(resultsText(await library.search({ query: "valve", shelf: "Trades" }))).toContain("other books");
    expect(resultsText(await library.search({ query: "zebra", shelf: "Trades" }))).not.toContain("other books");
  });

  test("library search leaves out notes, and memory search puts them beside books", async () => {
    expect(await pages({ query: "drawer" })).toEqual([]);
    const { hits } = await bundle.search({ text: "valve", limit: 3, perDocument: 5 });
    expect(hits.map((hit) => hit.path)).toContain("/office.md");
  });

  test("reading is verbatim, stops at the last page, and changes no file", async () => {
    const before = snapshot(root);
    const text = readingText(await library.read("lock-book-2nd", 1, 99));
    expect(text).toContain(
      "--- lock-book-2nd p.1 (printed 126) | Pin tumblers ---\nPin tumblers\nThe driver pin rests on the key pin.",
    );
    expect(text).toContain("p.2 (printed 127) | Pin tumblers ---\n[This page has no text.");
    expect(text).toEndWith("Each lever has a gate for the stump.");
    expect(snapshot(root)).toEqual(before);
  });

  test("a reading ends after 25 pages, and its book comes first in the list", async () => {
    expect(readingText(await library.read("valves", 11, 60))).toEndWith(
      "[Left out for length: pages 36-60. Continue with page 36.]",
    );
    expect(listText(await library.list()).split("\n")[1]).toBe(
      "valves: Valves.pdf, 500 pages, no outline, shelf work/plumbing, last read p.35",
    );
    expect((await library.list("TRADES")).map((book) => book.id)).toEqual(["lock-book-2nd"]);
  });

  test("contents", async () => {
    const contents = await library.contents("/books/lock-book-2nd.md");
    expect(contentsText(contents).split("\n").slice(1)).toEqual([
      "Printed page numbers: p.1-4 as 126 to 129.",
      "No text on page 2.",
      "Pin tumblers: p.1 (printed 126)",
      "Levers: p.3 (printed 128)",
      "[1 section below these. Ask with depth 2.]",
    ]);
    expect(contentsText(contents, 2)).toEndWith("\n  Gates: p.4 (printed 129)");
    expect(contentsText(await library.contents("valves"))).toContain("has no outline");
  });

  test.each([
    [() => library.read("locks", 1), /no book "locks".*lock-book-2nd/],
    [() => library.read("lock-book-2nd", 128), /has 4 pages. The page printed 128 is page 3/],
    [() => library.read("valves", 0), /from 1/],
    [() => library.read("valves", 5, 2), /before page/],
    [() => library.search({ query: " " }), /empty/],
    [() => library.search({ query: "a", limit: 41 }), /1 to 40/],
    [() => library.search({ query: "a", shelf: "wor" }), /no shelf "wor".*Trades, work\/plumbing/],
  ])("a mistake names its remedy (%#)", async (call, message) => {
    await expect(call()).rejects.toThrow(message);
  });

  test("the bundle stays conformant, with no orphan", async () => {
    expect(await bundle.inventory()).toMatchObject({ problems: [], orphans: [], brokenLinks: [] });
  });
});

test("page text that looks like Markdown or frontmatter stays page text", async () => {
  const page = "---\ntype: Fact\n---\n## Page 2\n```\n[a](/gone.md) [[wiki]] <b>\n````\n# Heading\nwombat";
  await using opened = openLibrary();
  const { library, bundle } = opened;
  await library.add(
    pdfFile("a.pdf", [page, "second"], { title: "x: [y\n---", outline: [["# [z](/gone.md), page 9", 2]] }),
  );
  expect((await library.read("a", 1, 2)).pages.map(({ text }) => text)).toEqual([page, "second"]);
  expect((await library.search({ query: "wombat" })).hits.map((hit) => hit.page)).toEqual([1]);
  expect((await library.contents("a")).outline).toMatchObject([{ title: "# [z](/gone.md), page 9", page: 2 }]);
  expect(await bundle.inventory()).toMatchObject({ types: { "Book Text": 1 }, problems: [], brokenLinks: [] });
});

test("the page that holds a sentence word for word comes before pages that only repeat its words", async () => {
  await using opened = openLibrary();
  const filler = "Then come many other words on other matters entirely.\n".repeat(8);
  const pages = [
    ...Array(30).fill("in the lock, turns the key, lock, key"),
    `${filler}The key turns\nin the lock.\n${filler}`,
  ];
  await opened.library.add(pdfFile("a.pdf", pages));
  const first = async (query) => (await opened.library.search({ query, limit: 1 })).hits[0];
  expect((await first("lock in the key turns")).page).not.toBe(31);
  expect(await first('"the key turns in the lock"')).toMatchObject({
    page: 31,
    text: expect.stringContaining("The key turns in the lock."),
  });
});

test("Japanese is found by a word that a line end splits", async () => {
  await using opened = openLibrary();
  await opened.library.add(pdfFile("暗号.pdf", ["はじめに", "この章では暗号の鍵\n長を推定する"]));
  expect((await opened.library.search({ query: "鍵長" })).hits).toMatchObject([{ book: { id: "暗号" }, page: 2 }]);
});

test("a book follows a person's edits: CRLF, a typed-in page, a move, a cut", async () => {
  const root = scratch({ "books/reading-list.md": "---\ntype: Note\n---\n" });
  expect(hasBooks(root)).toBe(false);
  await using opened = openLibrary({}, { root });
  const { library, bundle } = opened;
  await library.add(pdfFile("locks.pdf", LOCKS));
  expect(hasBooks(root)).toBe(true);
  expect(checkBooks(root)).toMatchObject({ status: "ok", detail: "1 book, 4 pages" });

  const moved = join(root, "books/trades/locks.md");
  mkdirSync(join(root, "books/trades"));
  renameSync(join(root, "books/locks.md"), moved);
  const edited = readFileSync(moved, "utf8")
    .replace("*This page has no text.*", "A cutaway padlock.")
    .replace(/## Page 4.*/s, "");
  writeFileSync(moved, edited.replaceAll("\n", "\r\n"));
  bundle.rescan();
  expect((await library.search({ query: "padlock" })).hits).toMatchObject([
    { book: { id: "locks" }, page: 2, label: "127" },
  ]);
  expect((await library.read("locks", 1)).pages[0].text).toBe("Pin tumblers\nThe driver pin rests on the key pin.");
  expect(checkBooks(root)).toMatchObject({
    status: "warn",
    detail: "/books/trades/locks.md lacks 1 of its 4 pages.",
  });

  writeFileSync(moved, edited.replace("format: 1", "format: 2"));
  await expect(library.read("locks", 1)).rejects.toThrow("later Librarian");
});

test("a removed book is gone from search, and undo brings it back", async () => {
  await using opened = openLibrary();
  const { library, bundle, root } = opened;
  await library.add(pdfFile("locks.pdf", LOCKS));
  const { change } = await library.remove("locks");
  expect((await library.search({ query: "stump" })).hits).toEqual([]);
  expect(hasBooks(root)).toBe(false);
  await undo(bundle, change, "test/1");
  expect((await library.search({ query: "stump" })).hits).toHaveLength(1);
});
