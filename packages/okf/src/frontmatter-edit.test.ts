import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readFrontmatter } from "./frontmatter.ts";
import { patchFrontmatter } from "./frontmatter-edit.ts";

const LINES = {
  type: "type:   'Fact' # kind\n",
  zip: "zip: 01234\n",
  v: "v: 1.10\n",
  at: "at: 12:30\n",
  due: "due: 2026-06-29 # keep\n",
  tags: "tags:\n  - a # first\n  - b\n",
  flow: "flow: [ x,y ]\n",
  empty: "empty:\n",
  text: "text: |\n  one\n  two\n",
  map: "map:\n  k: v\n",
};

test("an edit touches only the field that it names", () => {
  const value = fc.oneof(
    fc.constant(null),
    fc.string(),
    fc.array(fc.constantFrom("a", "b", "c d")),
    fc.record({ k: fc.nat() }),
    fc.constant("x\ny"),
  );
  const keys = fc.shuffledSubarray(Object.keys(LINES), { minLength: 1 });
  const eol = fc.constantFrom("\n", "\r\n", "\r");
  const onlyThatField = fc.property(keys, fc.nat(), value, eol, (order, pick, wanted, end) => {
    const at = pick % order.length;
    const chunks = order.map((key) => `# about ${key}\n${LINES[key]}`);
    const head = `---\n${chunks.slice(0, at).join("")}# about ${order[at]}\n`.replaceAll("\n", end);
    const tail = `${chunks.slice(at + 1).join("")}---\nBody`.replaceAll("\n", end);
    const edited = patchFrontmatter(head + LINES[order[at]].replaceAll("\n", end) + tail, { [order[at]]: wanted });
    expect(edited).toStartWith(head);
    expect(edited).toEndWith(tail);
    expect(readFrontmatter(edited).fields[order[at]] ?? null).toEqual(wanted);
  });
  fc.assert(onlyThatField, { seed: 4, numRuns: 600 });
});

test("a new tag joins a list without disturbing its comments", () => {
  expect(patchFrontmatter(`---\n${LINES.tags}${LINES.due}---\n`, { tags: ["a", "b", "c"], due: "soon" })).toBe(
    "---\ntags:\n  - a # first\n  - b\n  - c\ndue: soon # keep\n---\n",
  );
});

test("a field is found in another case", () => {
  expect(patchFrontmatter("---\nTags: a\n---\n", { tags: ["a", "b"] })).toBe("---\nTags: [a, b]\n---\n");
});

test("a repair leaves one block", () => {
  expect(patchFrontmatter("---\ntitle: Fix: the thing\nzip: 01234\n---\nBody\n", { type: "Fact" })).toBe(
    '---\ntitle: "Fix: the thing"\nzip: 01234\ntype: Fact\n---\nBody\n',
  );
});

test("a file without frontmatter gains a block in its own line ends", () => {
  expect(patchFrontmatter("Hi\r\n", { type: "Note" })).toBe("---\r\ntype: Note\r\n---\r\nHi\r\n");
});

test("an edit that would reach another field through an alias is refused", () => {
  expect(() => patchFrontmatter("---\na: &x one\nb: *x\n---\n", { a: "two" })).toThrow("other fields");
});
