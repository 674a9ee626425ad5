import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { everyByte, snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { draftOf, note, open, put, textAt } from "./bundle.fixture.ts";
import { purge } from "./changes/purge.ts";
import { undo } from "./changes/undo.ts";
import { repair } from "./repair.ts";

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
  expect([(await kb.inventory()).brokenLinks, await repair(kb, "test/1")]).toEqual([[], []]);
  const draft = draftOf(kb);
  await draft.move("/a/n.md", "/b/c/n.md", "Moved");
  expect(draft.peek("/b/c/n.md").body.trim()).toBe("[setup](../../../docs/setup.md) [code](../../../../src/x.ts)");
});

test("a link that may be to a note not yet written is left, and each mended link is named", async () => {
  await using kb = open({
    "a.md": note("[[2025/Budget]] [r](docs/README.md) [b](old/b.md)"),
    "2024/Budget.md": "",
    "README.md": "",
    "n/b.md": "",
  });
  const [{ summary }] = await repair(kb, "test/1");
  expect(textAt(kb, "/a.md")).toBe(note("[[2025/Budget]] [r](docs/README.md) [b](n/b.md)"));
  expect(summary).toEndWith("(from /old/b.md to /n/b.md)");
});

test.each([
  ["as it was", "", ""],
  ["and edited", "title: Cy\ngenerated: {by: a/1, at: 2026-01-01T00:00:00Z}", "More.\n"],
])("forgetting follows a concept that a person renamed %s", async (_how, fields, more) => {
  await using kb = open();
  await put(kb, { "/cy.md": note("has quokkaitis", fields) }, "Cy has quokkaitis");
  await put(kb, { "/gone.md": note("another", fields) });
  for (const name of ["cy.md", "gone.md"]) rmSync(`${kb.root}/${name}`);
  writeFiles(kb.root, { "cyrus.md": note("has quokkaitis", fields) + more });
  expect((await purge(kb, "/cyrus.md")).paths).toEqual(["/cyrus.md", "/cy.md"]);
  expect(everyByte(kb.root)).not.toMatch(/quokkaitis|cy\.md/);
});

test("forgetting a concept takes it out of the history of its index too", async () => {
  await using kb = open({ "p.md": note("x", "description: Likes quokkas"), "index.md": "# Fact\n" });
  await repair(kb, "test/1");
  expect(everyByte(`${kb.root}/.librarian/changes`)).toContain("quokkas");
  await purge(kb, "/p.md");
  expect(everyByte(kb.root)).not.toContain("quokkas");
});
