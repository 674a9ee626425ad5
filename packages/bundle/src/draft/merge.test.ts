import { expect, test } from "bun:test";
import { mergeConcept, mergeTexts } from "./merge.ts";

const merged = (...texts) => {
  const bytes = mergeConcept(...texts.map((text) => Buffer.from(text)));
  return bytes && Buffer.from(bytes).toString();
};

test("an edit stays in its own section when an identical one is added above", () => {
  const section = (name, how = "daily") => `# ${name}\n\nBackups run ${how}.\n\n`;
  const base = section("A") + section("B");
  const ours = section("A") + section("B", "hourly");
  expect(merged(base, ours, section("New") + base)).toBe(section("New") + ours);
});

test.each([
  ["the next line", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"],
  [
    "other words of a line",
    "Run it daily at 3.\n",
    "Run it weekly at 3.\n",
    "Run it daily at 4.\n",
    "Run it weekly at 4.\n",
  ],
  ["CRLF", "a b c\r\n", "A b c\r\n", "a b C\r\n", "A b C\r\n"],
  [
    "other clauses of Chinese",
    "每天备份，保留七天。\n",
    "每周备份，保留七天。\n",
    "每天备份，保留十天。\n",
    "每周备份，保留十天。\n",
  ],
  ["the same word, and one more", "a b c d\n", "A b c d\n", "A b c D\n", "A b c D\n"],
])("edits of %s are merged", (_name, base, ours, theirs, result) => {
  expect([merged(base, ours, theirs), merged(base, theirs, ours)]).toEqual([result, result]);
});

test.each([
  ["neighbouring words", "Wait 5 minutes.\n", "Wait 10 minutes.\n", "Wait 5 hours.\n"],
  ["a line that the other deletes", "a\nb c d\n", "a\n", "a\nb C d\n"],
  ["one line of code", "```\nrm a -n b\n```\n", "```\nrm A -n b\n```\n", "```\nrm a -n B\n```\n"],
  ["one field", "---\ntitle: a b c\n---\n", "---\ntitle: A b c\n---\n", "---\ntitle: a b C\n---\n"],
  ["the same gap", "a\n", "a\nb\n", "a\nc\n"],
  ["a last line end and the line after it", "a\n", "a", "a\nb\n"],
])("edits of %s clash", (_name, base, ours, theirs) => {
  expect([merged(base, ours, theirs), merged(base, theirs, ours)]).toEqual([undefined, undefined]);
});

test("either version of a clash keeps the edits that do not clash", () => {
  expect(mergeTexts("a b c d e\nf\n", "A b c d mine\nf\n", "a b C d theirs\nF\n")).toEqual([
    { ours: "A b C d mine\nF\n", theirs: "A b C d theirs\nF\n" },
  ]);
});

test("edits of words that lie apart always merge into both", () => {
  let seed = 11;
  const random = (size) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % size;
  };
  for (let round = 0; round < 300; round++) {
    const gaps = Array.from({ length: 30 }, () => [" ", " ", " ", "\n", "\n\n"][random(5)]);
    const editors = gaps.map((_, at) => (at % 2 ? "" : ["ours", "theirs", ""][random(3)]));
    const text = (...sides) =>
      gaps.map((gap, at) => `${sides.includes(editors[at]) ? "new" : "w"}${at}${gap}`).join("");
    expect(merged(text(), text("ours"), text("theirs"))).toBe(text("ours", "theirs"));
  }
});
