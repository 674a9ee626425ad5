import { expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { eventually, scratch, writeFiles } from "../../../../test/support/scratch.ts";
import { found, note, open, put } from "../bundle.fixture.ts";

const finds = (kb, text, paths) => eventually(async () => Bun.deepEquals(await found(kb, text), paths));

test("edits, deletions, new folders and renames made outside are followed", async () => {
  await using kb = open({ "a.md": note("apple"), "f/b.md": note("berry") }, { watch: true });
  const first = await kb.fingerprint();
  writeFiles(kb.root, { "a.md": note("grape"), "new/deep/c.md": note("cherry") });
  rmSync(`${kb.root}/f/b.md`);
  await finds(kb, "apple berry", []);
  await finds(kb, "cherry", ["/new/deep/c.md"]);
  renameSync(`${kb.root}/new`, `${kb.root}/moved`);
  await finds(kb, "cherry", ["/moved/deep/c.md"]);
  writeFiles(kb.root, { "moved/deep/c.md": note("damson") });
  await finds(kb, "damson", ["/moved/deep/c.md"]);
  expect(await kb.fingerprint()).not.toBe(first);

  rmSync(`${kb.root}/moved`, { recursive: true });
  writeFiles(kb.root, { "a.md": note("apple"), "f/b.md": note("berry") });
  await eventually(async () => (await kb.fingerprint()) === first);
});

test("a burst of thousands of edits is followed", async () => {
  await using kb = open({ "f/a.md": note("a") }, { watch: true });
  await kb.inventory();
  for (let i = 0; i < 1200; i++) writeFileSync(`${kb.root}/f/${i}.md`, "x");
  expect(await eventually(async () => (await kb.inventory()).concepts === 1201)).toBe(true);
});

test.each([
  ["deleted", (file) => rmSync(file)],
  ["overwritten", (file) => writeFileSync(file, "nonsense ".repeat(2000))],
  ["damaged past its first page", (file) => writeFileSync(file, readFileSync(file).fill(0x55, 4096))],
  ["cut short", (file) => writeFileSync(file, readFileSync(file).subarray(0, 9000))],
])("an index that is %s is rebuilt", async (_how, harm) => {
  const first = open({ "a.md": note("apple") });
  await first.inventory();
  await first.close();
  const cache = `${first.root}/.librarian/cache`;
  harm(`${cache}/${readdirSync(cache).find((name) => name.endsWith(".sqlite"))}`);
  await using kb = open({}, { root: first.root });
  expect((await put(kb, { "/b.md": note("apple") })).warnings).toEqual([]);
  expect(await found(kb, "apple")).toEqual(["/a.md", "/b.md"]);
});

test("a process goes on when all of .librarian is deleted under it", async () => {
  await using kb = open({ "a.md": note("apple") }, { watch: true });
  await kb.inventory();
  rmSync(`${kb.root}/.librarian`, { recursive: true });
  await put(kb, { "/b.md": note("apple") });
  expect(await found(kb, "apple")).toEqual(["/a.md", "/b.md"]);
});

test("the incremental index equals one built from nothing", async () => {
  const path = fc.constantFrom("/a.md", "/b.md", "/f/a.md", "/f/c.md", "/f/g/b.md", "/inbox/n.md");
  const piece = fc.oneof(
    fc.constantFrom("apple", "berry pie", "\n# Cherry\n", "[[a]]", "[[b]]", "[[f/c]]", "[x](c.md)"),
    path.map((to) => `[x](${to})`),
  );
  const fields = fc.constantFrom("", "tags: [t]", "status: deprecated", "title: a: b");
  const text = fc
    .tuple(fc.array(piece, { maxLength: 5 }), fields)
    .map(([pieces, more]) => note(pieces.join(" "), more));
  const step = fc.record({ path, text: fc.option(text, { freq: 3 }), byHand: fc.boolean() });
  const state = async (kb) => ({
    inventory: await kb.inventory(),
    links: await kb.links(),
    fingerprint: await kb.fingerprint(),
    hits: (await kb.search({ text: "apple berry cherry", limit: 20, perDocument: 5 })).hits.map((hit) => [
      hit.path,
      hit.heading,
      hit.score.toFixed(9),
    ]),
  });
  const sameAsFresh = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 12 }), async (steps) => {
    await using kb = open();
    for (const { path, text, byHand } of steps) {
      if (!byHand) await put(kb, { [path]: text });
      else if (text) writeFiles(kb.root, { [path]: text });
      else rmSync(kb.root + path, { force: true });
      if (byHand) kb.rescan();
      await kb.inventory();
    }
    const root = scratch();
    cpSync(kb.root, root, { recursive: true, filter: (file) => !file.includes(".librarian") });
    await using fresh = open({}, { root });
    expect(await state(kb)).toEqual(await state(fresh));
  });
  await fc.assert(sameAsFresh, { seed: 6, numRuns: 25 });
});
