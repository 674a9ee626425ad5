import { expect, test } from "bun:test";
import { snapshot } from "../../../test/support/scratch.ts";
import { note, open, textAt } from "./bundle.fixture.ts";
import { repair } from "./repair.ts";
import { undo } from "./undo.ts";

test("what needs no judgement is repaired once, and can be undone", async () => {
  await using kb = open({
    "a.md": note("[moved](/old/b.md) [unsure](/twin.md) [none](/none.md)", "title: Fix: the thing"),
    "new/b.md": note("b"),
    "x/twin.md": note("t"),
    "y/twin.md": "plain",
    "index.md": "# Fact\n\n* [Gone](gone.md) - my words\n* [site](https://example.com/a.md)\n",
  });
  const before = snapshot(kb.root);
  const changes = await repair(kb, "test/1");
  expect(textAt(kb, "/a.md")).toBe(
    note("[moved](/new/b.md) [unsure](/twin.md) [none](/none.md)", 'title: "Fix: the thing"'),
  );
  expect(textAt(kb, "/index.md")).toBe("# Fact\n\n* [site](https://example.com/a.md)\n* [Fix: the thing](a.md)\n");
  expect(textAt(kb, "/y/twin.md")).toBe("plain");
  expect(await repair(kb, "test/1")).toEqual([]);
  for (const { id } of changes.reverse()) await undo(kb, id, "human:x");
  expect(textAt(kb, "/a.md")).toBe(before["/a.md"]);
  expect(textAt(kb, "/index.md")).toContain("my words");
});
