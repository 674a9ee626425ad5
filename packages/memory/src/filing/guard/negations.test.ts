import { expect, test } from "bun:test";
import { toConcept } from "@librarian/bundle";
import { judge } from "./verdict.ts";

const concept = (path, body) => toConcept(path, Buffer.from(`---\ntype: Note\n---\n${body}\n`));

function quoted(said, filed, isNew = true) {
  const after = concept("/a.md", filed);
  return judge(concept("/inbox/n.md", said), [{ path: "/a.md", before: isNew ? null : after, after }], false).quote;
}

test.each([
  ["The cache is not shared between workers.", "The cache is shared between workers."],
  ["Don't restart the broker by hand.", "Restart the broker by hand. Lunch is not free."],
  ["Der Cache wird nicht geteilt.", "Der Cache wird geteilt."],
])("a denial that the concept lacks is quoted in it, whether or not the worker changed it: %s", (said, filed) => {
  expect(quoted(said, filed)).toEqual([said]);
  expect(quoted(said, filed, false)).toEqual([said]);
});

test.each([
  ["The cache is not shared between workers.", "Workers never share the cache."],
  ["Don't restart the broker by hand.", "Avoid restarting the broker by hand."],
])("a denial in other words is not quoted: %s", (said, filed) => {
  expect(quoted(said, filed)).toEqual([]);
});
