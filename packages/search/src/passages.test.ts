import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { toPassages } from "./passages.ts";

test("passages are exact, bounded slices that together hold all of a section", () => {
  const piece = fc.constantFrom("word ", "A sentence. ", "\n", "\r\n\r\n", "鍵".repeat(300), "😀".repeat(301), "x");
  const sections = fc.array(piece, { maxLength: 200, size: "max" }).map((pieces) => pieces.join(""));
  const property = fc.property(sections, (text) => {
    const passages = toPassages([{ heading: "", text, offset: 7 }]);
    expect(passages.filter((each) => !text.startsWith(each.text, each.offset - 7))).toEqual([]);
    expect(passages.filter((each) => each.text.length > 1000 || !each.text.isWellFormed())).toEqual([]);
    expect(passages.map((each) => each.text.replace(/\s/g, "")).join("")).toBe(text.replace(/\s/g, ""));
  });
  fc.assert(property, { seed: 1 });
});

test("a long section is split between paragraphs", () => {
  const paragraphs = ["One. ".repeat(120).trim(), "Two. ".repeat(120).trim()];
  const passages = toPassages([{ heading: "H", text: paragraphs.join("\n\n"), offset: 0 }]);
  expect(passages.map(({ text }) => text)).toEqual(paragraphs);
});

test("a heading with nothing under it is still a passage", () => {
  expect(toPassages([{ heading: "To do", text: "\n", offset: 3 }])).toEqual([
    { heading: "To do", text: "", offset: 3 },
  ]);
});
