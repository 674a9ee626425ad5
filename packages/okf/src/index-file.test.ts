import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { emptyIndex, removeIndexEntries, setIndexEntries } from "./index-file.ts";

const HAND =
  '---\nokf_version: "0.2"\n---\n# Ours\n\nRead [Z](z.md) first.\n\n- [Zed](./z.md) - my words\n- [[a]]\n\nThe end.\n';
const entry = (name, more = {}) => ({ path: `/${name}.md`, title: name, description: "d", group: "Ours", ...more });

test("a hand-written index changes only in the touched entry", () => {
  expect(setIndexEntries(HAND, "/index.md", [entry("z"), entry("a")])).toBe(HAND);
  expect(setIndexEntries(HAND, "/index.md", [entry("z", { rewrite: true })])).toBe(
    HAND.replace("[Zed](./z.md) - my words", "[z](z.md) - d"),
  );
  expect(setIndexEntries(HAND, "/index.md", [entry("n")])).toBe(HAND.replace("[[a]]\n", "[[a]]\n- [n](n.md) - d\n"));
});

test.each([HAND, HAND.replaceAll("\n", "\r\n"), emptyIndex("/index.md"), ""])(
  "adding and removing restores %j",
  (text) => {
    const entries = [entry("é (1) #%"), entry("b", { group: "Fact" }), entry("sub/index", { group: "Folders" })];
    const added = setIndexEntries(text, "/index.md", entries);
    expect(added).toContain("(é%20%281%29%20%23%25.md)");
    expect(setIndexEntries(added, "/index.md", entries)).toBe(added);
    expect(
      removeIndexEntries(
        added,
        "/index.md",
        entries.map(({ path }) => path),
      ),
    ).toBe(text);
  },
);

test("a link in a table or a sentence counts as listed, and only a plain entry is ever removed", () => {
  const text =
    "| [a](a.md) |\n\n* Start with [b](b.md)\n* [c](c.md) and [d](d.md)\n* [e](e.md) - long\n  and wrapped\n* [f](f.md)\n";
  const entries = [..."abcd"].map((name) => entry(name, { rewrite: true }));
  expect(setIndexEntries(text, "/index.md", entries)).toBe(text);
  expect(
    removeIndexEntries(
      text,
      "/index.md",
      [..."abcde"].map((name) => `/${name}.md`),
    ),
  ).toBe(text.replace(/\* \[e.*\n.*\n/, ""));
});

test("a description or a type is not live HTML, and no secret is copied into an index", () => {
  const description = "Returns Promise<User> in a <textarea>, password: hunter22";
  const text = setIndexEntries("", "/a/index.md", [{ path: "/a/b.md", title: "B", description, group: "<b>" }]);
  expect(text).toBe("# \\<b>\n\n* [B](b.md) - Returns Promise\\<User> in a \\<textarea>, password: [MASKED]\n");
});

test("whatever its title and description hold, a concept has one entry, and none once it is removed", () => {
  const marks = fc.constantFrom(
    "\\",
    "[",
    "]",
    "(",
    ")",
    "[[",
    "]]",
    "](b.md)",
    "`",
    "<!--",
    "-->",
    "^",
    "!",
    " ",
    "x",
  );
  const text = fc.string({ unit: marks, maxLength: 8 });
  const isListedOnce = fc.property(text, text, (title, description) => {
    const entries = [entry("a", { title, description, rewrite: true })];
    const once = setIndexEntries("", "/index.md", entries);
    expect(setIndexEntries(once, "/index.md", entries)).toBe(once);
    expect(removeIndexEntries(once, "/index.md", ["/a.md"])).toBe("");
  });
  fc.assert(isListedOnce, { seed: 14, numRuns: 2000, examples: [["C:\\", ""]] });
});
