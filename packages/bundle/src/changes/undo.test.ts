import { expect, setSystemTime, test } from "bun:test";
import { appendFileSync, readdirSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { snapshot } from "../../../../test/support/scratch.ts";
import { changeOf, note, open, put, textAt } from "../bundle.fixture.ts";
import { diffOf } from "./diff.ts";
import { printRecord, pruneHistory, recordPath } from "./history.ts";
import { pathsBlockingUndo, undo } from "./undo.ts";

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

const DAY = 86_400_000;

/** Writes records of changes to `path`, made at these times, without the cost of commits. */
function writeRecords(kb, times, path = "/other.md") {
  for (const time of times) {
    const id = `${time.toString(36).padStart(9, "0")}0000`;
    const edits = [{ path, before: null, after: Buffer.from("x") }];
    const header = { id, at: "", actor: "test/1", summary: "Old", files: [{ path, action: "create" }] };
    writeFileSync(kb.root + recordPath(id), printRecord({ ...header, edits }));
  }
}

test("a write while the clock is 400 days ahead deletes no history, and later changes still come after it", async () => {
  await using kb = open();
  await put(kb, { "/a.md": "1" }, "before");
  const yesterday = Date.now() - DAY;
  writeRecords(
    kb,
    Array.from({ length: 1200 }, (_, i) => yesterday - i),
  );
  setSystemTime(Date.now() + 400 * DAY);
  try {
    await using ahead = open({}, { root: kb.root });
    await put(ahead, { "/a.md": "2" }, "ahead");
  } finally {
    setSystemTime();
  }
  await put(kb, { "/a.md": "3" }, "after");
  expect(kb.history({ path: "a" }).map(({ summary }) => summary)).toEqual(["after", "ahead", "before"]);

  writeRecords(kb, [Date.now() - 400 * DAY]);
  pruneHistory(kb.root, new Date());
  expect(kb.history({ limit: 2000 })).toHaveLength(1203);
});

test("history comes in pages, and follows records that come, go or outlive a damaged cache", async () => {
  await using kb = open();
  await put(kb, { "/a.md": "1" });
  expect(kb.history({ path: "a" })).toHaveLength(1);
  writeRecords(kb, [1000, 3000, 5000, 7000], "/a.md");
  writeRecords(kb, [2000, 4000]);
  for (const path of [undefined, "a"]) {
    const first = kb.history({ path, limit: 3 });
    expect([...first, ...kb.history({ path, before: first[2].id })]).toEqual(kb.history({ path }));
  }
  const cache = `${kb.root}/.librarian/cache`;
  for (const name of readdirSync(cache)) if (name.startsWith("history")) writeFileSync(`${cache}/${name}`, "damaged");
  expect(kb.history({ path: "a" })).toHaveLength(5);
});

test.each([
  ["a distant line", "1\nTWO\n3\n4\nFIVE\n", "1\n2\n3\n4\nFIVE\n"],
  ["the next line", "1\nTWO\nTHREE\n4\n5\n", "1\n2\nTHREE\n4\n5\n"],
  ["a line added below it", "1\nTWO\nmore\n3\n4\n5\n", "1\n2\nmore\n3\n4\n5\n"],
])("undo keeps a later edit of %s, and works once", async (_where, later, expected) => {
  await using kb = open({ "a.md": "1\n2\n3\n4\n5\n" });
  const { id } = await put(kb, { "/a.md": "1\nTWO\n3\n4\n5\n" });
  writeFileSync(`${kb.root}/a.md`, later);
  expect(pathsBlockingUndo(kb, id)).toEqual([]);
  await undo(kb, id, "human:x");
  expect(textAt(kb, "/a.md")).toBe(expected);
  await expect(undo(kb, id, "human:x")).rejects.toThrow("already undone");
});

test.each([
  ["/a.md", "1\nII\n3\n4\n"],
  ["/a.bin", "1\nTWO\n3\nFOUR\n"],
])("undo merges neither the same line nor a file that is not Markdown: %s", async (path, later) => {
  await using kb = open({ [path]: "1\n2\n3\n4\n" });
  const { id } = await put(kb, { [path]: "1\nTWO\n3\n4\n" });
  writeFileSync(kb.root + path, later);
  expect(pathsBlockingUndo(kb, id)).toEqual([path]);
  await expect(undo(kb, id, "human:x")).rejects.toThrow("has changed since");
  expect(textAt(kb, path)).toBe(later);
});
