import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import * as fc from "fast-check";
import { snapshot } from "../../../../test/support/scratch.ts";
import { changeOf, note, open, put } from "../bundle.fixture.ts";
import { diffOf } from "./diff.ts";
import { pruneHistory } from "./history.ts";
import { undo } from "./undo.ts";

const concepts = (kb) => Object.entries(snapshot(kb.root)).filter(([path]) => !/\/(index|log)\.md$/.test(path));

test("any changes followed by their undos restore every concept's bytes", async () => {
  const content = fc.option(fc.oneof(fc.uint8Array(), fc.string({ unit: "binary" }).map(note)), { freq: 3 });
  const change = fc.dictionary(fc.constantFrom("/a.md", "/f/b.md", "/f/g/é.md", "/p.png"), content, { minKeys: 1 });
  const restores = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 5 }), async (changes) => {
    await using kb = open({ "a.md": Buffer.from("\uFEFFcafé\r\n", "utf16le"), "f/b.md": "\uFEFF---\nzip: 01234\n---" });
    const before = concepts(kb);
    for (const files of changes) await put(kb, files);
    for (const { id } of kb.history()) await undo(kb, id, "human:x");
    expect(concepts(kb)).toEqual(before);
  });
  await fc.assert(restores, { seed: 7, numRuns: 25 });
});

test("history lists a path's changes, newest first, with diffs", async () => {
  await using kb = open();
  for (const [path, text] of [
    ["/a.md", "one\n"],
    ["/b.md", "x"],
    ["/a.md", "two\n"],
  ])
    await put(kb, { [path]: text }, text);
  const changes = kb.history({ path: "a" });
  expect(changes.map(({ summary }) => summary)).toEqual(["two", "one"]);
  expect(diffOf(kb.change(changes[0].id).edits[0])).toBe("--- a/a.md\n+++ b/a.md\n@@ -1,1 +1,1 @@\n-one\n+two\n");
  pruneHistory(kb.root, new Date(Date.now() + 364 * 86_400_000));
  expect(kb.history()).toHaveLength(3);
  pruneHistory(kb.root, new Date(Date.now() + 366 * 86_400_000));
  expect(kb.history()).toEqual([]);
});

test("undo refuses a file that has moved on, a proposal's change, and an unknown id", async () => {
  await using kb = open();
  const { id } = await put(kb, { "/a.md": note("a"), "/b.md": note("b") });
  appendFileSync(`${kb.root}/b.md`, "by hand");
  const applied = await kb.commit({ ...changeOf(kb, { "/c.md": note("c") }), proposal: "1-a" });
  const before = snapshot(kb.root);
  await expect(undo(kb, id, "human:x")).rejects.toThrow(`/b.md has changed since ${id}`);
  await expect(undo(kb, applied.id, "human:x")).rejects.toThrow("web UI");
  await expect(undo(kb, "../../x", "human:x")).rejects.toThrow("There is no change");
  expect(snapshot(kb.root)).toEqual(before);
});

test.each([0, 1])("a capture and its filing are undone together, and can be redone", async (named) => {
  await using kb = open({ "a.md": note("old") });
  const before = concepts(kb);
  const capture = await put(kb, { "/inbox/n.md": note("new") });
  const filing = await kb.commit({
    ...changeOf(kb, { "/inbox/n.md": null, "/a.md": note("new") }),
    follows: capture.id,
  });
  const after = concepts(kb);
  const undone = await undo(kb, [capture, filing][named].id, "human:x");
  expect(concepts(kb)).toEqual(before);
  await undo(kb, undone.id, "human:x");
  expect(concepts(kb)).toEqual(after);
});
