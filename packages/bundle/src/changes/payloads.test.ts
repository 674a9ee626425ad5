import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { note, open, textAt } from "../bundle.fixture.ts";
import { undo } from "../index.ts";
import { recordPath } from "./history.ts";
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
