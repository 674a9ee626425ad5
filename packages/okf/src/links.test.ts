import { expect, test } from "bun:test";
import { findLinks, markdownLink, rewriteLinks } from "./links.ts";

const targets = (text) => findLinks(text).map((link) => link.target);

test.each([
  ["[a](../b.md)", "../b.md"],
  ["[a](/b.md#part)", "/b.md"],
  ["[a](my%20note.md)", "my note.md"],
  ["[a](<my note.md>)", "my note.md"],
  ['[a](b.md "Title")', "b.md"],
  ["[`code`](b(1).md)", "b(1).md"],
  ["[a][r]\n\n[r]: /b.md 'Title'", "/b.md"],
  ["[^1]: [a](b.md)", "b.md"],
  ["[[wiki]]", "wiki"],
  ["a `` [[wiki]] `<!--`", "wiki"],
  ["[[wiki|alias]]", "wiki"],
  ["| [[wiki#part\\|alias]] |", "wiki"],
  ["- item\n\n    [a](100%.md)", "100%.md"],
])("%j links to %s", (text, target) => expect(targets(text)).toEqual([target]));

test.each([
  "`[a](b.md)`",
  "```\n[[b]]\n```",
  "    [a](b.md)",
  "[a](https://example.com/b.md)",
  "[a](#top)",
  "<!-- [[b]] -->",
  "``` `` a ` [[b]] `` `",
])("%j holds no local link", (text) => expect(targets(text)).toEqual([]));

test.each(["a b.md", "é(1).md", "鍵#2.md", "50%25.md", "a:b.md"])("a link to %s is read back", (path) => {
  expect(targets(markdownLink("a [b] `c", path))).toEqual([path]);
});

test("rewriting keeps labels, anchors and titles", () => {
  const text = '[x](a.md#h "T") [[a#h|y]] `[z](a.md)`';
  expect(rewriteLinks(text, findLinks(text), (link) => (link.kind === "wiki" ? "b c" : "b c.md"))).toBe(
    '[x](b%20c.md#h "T") [[b c#h|y]] `[z](a.md)`',
  );
});
