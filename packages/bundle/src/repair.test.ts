import { expect, test } from "bun:test";
import { everyByte, snapshot } from "../../../test/support/scratch.ts";
import { draftOf, note, open, textAt } from "./bundle.fixture.ts";
import { purge } from "./purge.ts";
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

test("links that leave the bundle are neither broken nor mended, and survive a move", async () => {
  await using kb = open({
    "a/n.md": note("[setup](../../docs/setup.md) [code](../../../src/x.ts)"),
    "setup.md": note("another"),
    "index.md": "* [Contributing](../CONTRIBUTING.md) - my words\n* [setup](setup.md)\n",
  });
  expect([(await kb.survey()).brokenLinks, await repair(kb, "test/1")]).toEqual([[], []]);
  const draft = draftOf(kb);
  await draft.move("/a/n.md", "/b/c/n.md", "Moved");
  expect(draft.peek("/b/c/n.md").body.trim()).toBe("[setup](../../../docs/setup.md) [code](../../../../src/x.ts)");
});

test("forgetting a concept takes it out of the history of its index too", async () => {
  await using kb = open({ "p.md": note("x", "description: Likes quokkas"), "index.md": "# Fact\n" });
  await repair(kb, "test/1");
  expect(everyByte(`${kb.root}/.librarian/changes`)).toContain("quokkas");
  await purge(kb, "/p.md");
  expect(everyByte(kb.root)).not.toContain("quokkas");
});
