import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { everyByte, scratch, snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { commitDraft, draftOf, note, open, put, textAt } from "./bundle.fixture.ts";
import { undo } from "./changes/undo.ts";
import { purge } from "./forgetting/index.ts";
import { repair } from "./repair.ts";

/** Writes a concept through Librarian, then moves it as a file manager would. */
async function moveByHand(kb, from, to) {
  const indexBefore = kb.readFile("/index.md");
  await put(kb, { [from]: note("b") });
  rmSync(kb.root + dirname(from), { recursive: true });
  writeFiles(kb.root, { [to.slice(1)]: note("b"), "index.md": indexBefore ?? "" });
  kb.rescan();
}

test("what needs no judgement is repaired once, and can be undone", async () => {
  await using kb = open({
    "a.md": note("[moved](/old/b.md) [unsure](/twin.md) [none](/none.md)", "title: Fix: the thing"),
    "x/twin.md": note("t"),
    "y/twin.md": "plain",
    "index.md": "# Fact\n\n* [Gone](gone.md) - my words\n* [site](https://example.com/a.md)\n",
  });
  await moveByHand(kb, "/old/b.md", "/new/b.md");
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
  });
  await moveByHand(kb, "/old/b.md", "/n/b.md");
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

test("a link to a missing note is not pointed at an unrelated one of the same name", async () => {
  await using kb = open({ "a.md": note("[s](/billing/setup.md)"), "garden/setup.md": note("Dig") });
  await put(kb, { "/billing/setup.md": note("Pay") });
  rmSync(`${kb.root}/billing/setup.md`);
  await repair(kb, "test/1");
  expect(textAt(kb, "/a.md")).toBe(note("[s](/billing/setup.md)"));
});

test("a link to where a note was two moves ago follows it", async () => {
  await using kb = open({ "one.md": note("x") });
  for (const [from, to] of [
    ["/one.md", "/two.md"],
    ["/two.md", "/three.md"],
  ]) {
    const draft = draftOf(kb);
    await draft.move(from, to, "Moved");
    await commitDraft(kb, draft);
  }
  await put(kb, { "/a.md": note("[x](one.md)", "sources: [{resource: /one.md}]") });
  await repair(kb, "test/1");
  expect(textAt(kb, "/a.md")).toBe(note("[x](three.md)", "sources: [{resource: /three.md}]"));
});

test("a rename that Git knows of is followed, committed or not", async () => {
  const env = { PATH: process.env.PATH, HOME: scratch() };
  await using kb = open(
    { "a.md": note("[b](/b.md) [c](/c.md)"), "b.md": note("bee"), "c.md": note("sea") },
    { git: { env } },
  );
  const commit = ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "m"];
  for (const args of [["init"], ["add", "."], commit, ["mv", "b.md", "é b.md"], commit, ["mv", "c.md", "c2.md"]]) {
    await kb.git.text(args);
  }
  await repair(kb, "test/1");
  expect(textAt(kb, "/a.md")).toBe(note("[b](/é%20b.md) [c](/c2.md)"));
});
