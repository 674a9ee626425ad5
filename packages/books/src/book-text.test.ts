import { expect, test } from "bun:test";
import { outline } from "@librarian/okf";
import * as fc from "fast-check";
import { pageOfHeading, parseBookText, printBookText } from "./book-text.ts";
import { chapterAt, labelRanges } from "./outline.ts";

const PIECES = [
  "```",
  "````",
  "~~~",
  "## Page 1",
  "## Contents",
  "---",
  "* a, page 3",
  "*This page has no text.*",
  "<pre>",
  "\\",
  "1.",
  ")",
  "#",
  "[",
  " ",
  "word",
];
const line = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
const name = line.map((text) => text.trim().replace(/ +/g, " ")).filter(Boolean);
const page = fc.record({
  text: fc.array(line, { maxLength: 5 }).map((lines) => lines.join("\n")),
  label: fc.option(name, { nil: undefined }),
});
const entry = fc.record({ title: name, level: fc.integer({ min: 1, max: 3 }), page: fc.integer({ min: 1, max: 9 }) });

test("any pages and outline are read back as they were, and Markdown sees the same headings", () => {
  const property = fc.property(
    fc.array(page, { minLength: 1, maxLength: 4 }),
    fc.array(entry, { maxLength: 3 }),
    (pages, entries) => {
      const body = printBookText({ pages, outline: entries });
      const numbered = pages.map((one, index) => ({ number: index + 1, ...one }));
      const read = parseBookText(body);
      expect([...read.pages.values()]).toEqual(numbered);
      expect(read.outline).toEqual(entries.map((one) => ({ ...one })));
      const headings = outline(body).headings.slice(entries.length > 0 ? 1 : 0);
      expect(headings.map((heading) => pageOfHeading(heading.text))).toEqual(
        numbered.map(({ number, label }) => ({ number, label })),
      );
    },
  );
  fc.assert(property, { seed: 8, numRuns: 300 });
});

test("a chapter that starts in the middle of a page counts from its title", () => {
  const entries = [
    { title: "Pins", level: 1, page: 1 },
    { title: "Levers", level: 1, page: 3 },
  ];
  const third = { number: 3, text: "One line.\nAnother line.\nThe last of the pins.\n\nChapter 2 Levers\nA curtain." };
  expect(chapterAt(entries, third, third.text.indexOf("pins"))).toBe("Pins");
  expect(chapterAt(entries, third, third.text.indexOf("curtain"))).toBe("Levers");
  expect(chapterAt(entries.slice(1), { number: 2, text: "" }, 0)).toBeUndefined();
});

test("printed numbers fold into ranges", () => {
  const pages = [undefined, "i", "ii", "1", "2", "A-1", "A-2"].map((label, index) => ({ number: index + 1, label }));
  expect(labelRanges(pages).map(({ from, to, first, last }) => `${from}-${to} ${first} ${last}`)).toEqual([
    "2-3 i ii",
    "4-5 1 2",
    "6-7 A-1 A-2",
  ]);
});
