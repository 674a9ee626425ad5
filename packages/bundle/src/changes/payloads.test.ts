import { expect, test } from "bun:test";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { note, open, textAt } from "../bundle.fixture.ts";
import { undo } from "../index.ts";
import { printRecord, recordPath } from "./history.ts";
import { storePayload } from "./payloads.ts";

function changeFromPayloads(kb, text) {
  const [before, after] = [kb.readFile("/a.md"), Buffer.from(text)].map((bytes) => storePayload(kb.root, bytes));
  return { actor: "test/1", summary: "A change", edits: [{ path: "/a.md", before, after }] };
}

test("a change made of payloads is written, listed and undone, and its record only names them", async () => {
  await using kb = open({ "a.md": note("Old words") });
  const { id } = await kb.commit(changeFromPayloads(kb, note("New words", "title: Fresh")));
  expect(textAt(kb, "/a.md")).toContain("New words");
  expect(textAt(kb, "/index.md")).toContain("Fresh");
  expect(readFileSync(kb.root + recordPath(id), "utf8")).not.toContain("words");
  expect(kb.change(id).edits[0].before.toString()).toBe(note("Old words"));
  await undo(kb, id, "human:t");
  expect(textAt(kb, "/a.md")).toBe(note("Old words"));
});

test("a damaged payload is never written", async () => {
  await using kb = open({ "a.md": note("Old") });
  const change = changeFromPayloads(kb, note("New"));
  writeFileSync(change.edits[0].after.file, note("Bad"));
  await expect(kb.commit(change)).rejects.toThrow("missing or damaged");
  expect(textAt(kb, "/a.md")).toBe(note("Old"));
});

test("a payload goes when the last record that names it is pruned", async () => {
  await using kb = open({ "a.md": note("First") });
  const old = changeFromPayloads(kb, note("Second"));
  const { id } = await kb.commit(old);
  renameSync(kb.root + recordPath(id), kb.root + recordPath("0000000010000"));
  for (let at = 0; at < 1000; at++) {
    const filler = `${(Date.now() - 5000 + at).toString(36).padStart(9, "0")}${String(at).padStart(4, "0")}`;
    writeFileSync(kb.root + recordPath(filler), printRecord({ id: filler, summary: "", files: [], edits: [] }));
  }
  await kb.commit(changeFromPayloads(kb, note("Third ".repeat(20_000))));
  expect([old.edits[0].before, old.edits[0].after].map(({ file }) => existsSync(file))).toEqual([false, true]);
});
