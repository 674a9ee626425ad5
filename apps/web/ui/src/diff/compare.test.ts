import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { compare } from "./compare.ts";

const linesOf = (comparison, side) => comparison.blocks.flatMap((block) => block[side]);
const marked = (comparison, side) =>
  linesOf(comparison, side).map(({ spans }) =>
    spans.map(({ text, changed }) => (changed ? `[${text}]` : text)).join(""),
  );

test("changed words are marked inside changed lines", () => {
  const comparison = compare(
    "same\nWait for two full readings at 09:00.\n",
    "same\nWait for three readings at 09:30.\n",
  );
  expect(marked(comparison, "before")).toEqual(["same", "Wait for [two full ]readings at [09:00]."]);
  expect(marked(comparison, "after")).toEqual(["same", "Wait for [three] readings at [09:30]."]);
  expect(comparison).toMatchObject({ added: 1, removed: 1 });
});

test("a line with little in common gets no word marks, and a script without spaces goes by character", () => {
  expect(marked(compare("apples and pears\n", "completely and utterly other\n"), "after")).toEqual([
    "completely and utterly other",
  ]);
  expect(marked(compare("暗号の鍵長を推定する", "暗号の鍵長を確認する"), "after")).toEqual(["暗号の鍵長を[確認]する"]);
});

test("a change of nothing but a line's end is named", () => {
  expect(linesOf(compare("a\r\n", "a\n"), "before")[0].ending).toBe("CRLF");
  expect(linesOf(compare("a\n", "a"), "after")[0].ending).toBe("no newline at the end");
  expect(linesOf(compare("a\r\n", "b\r\n"), "after")[0].ending).toBeUndefined();
});

test("each side shows exactly its text, with its lines numbered in order", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "word", " ", "\n", "\r\n", "\r", "é", "\u0301", "😀", "1", ":"),
    maxLength: 30,
  });
  const isExact = (before, after) => {
    const comparison = compare(before, after);
    for (const [side, whole] of Object.entries({ before, after })) {
      const lines = linesOf(comparison, side);
      const expected = whole ? whole.replace(/(?:\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/) : [];
      expect(lines.map(({ spans }) => spans.map((span) => span.text).join(""))).toEqual(expected);
      expect(lines.map(({ number }) => number)).toEqual(expected.map((_, at) => at + 1));
    }
    expect(comparison.added + comparison.removed > 0).toBe(before !== after);
  };
  fc.assert(fc.property(text, text, isExact), { seed: 1, numRuns: 300 });
});
