// Several servers on one bundle. Each KnowledgeBase here has its own connection and watcher, as a process would.
import { expect, spyOn, test } from "bun:test";
import { rmSync } from "node:fs";
import { eventually, writeFiles } from "../../../../test/support/scratch.ts";
import { found, note, open } from "../bundle.fixture.ts";
import * as records from "./file-record.ts";

const notes = (count, word) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`notes/${i}.md`, note(`${word} number ${i}`)]));
const finds = (kb, text, count) => eventually(async () => (await found(kb, text, { limit: 5000 })).length === count);

test("of servers that start together, one reads the files", async () => {
  await using first = open(notes(600, "heron"));
  await using second = open({}, { root: first.root });
  using read = spyOn(records, "readForIndex");
  using looked = spyOn(records, "statIfAllowed");
  await Promise.all([finds(first, "heron", 600), finds(second, "heron", 600)]);
  expect(read).toHaveBeenCalledTimes(600);
  // The first looks at a file to batch it, to write it and to read it, and the second once, in its sweep.
  expect(looked.mock.calls.length).toBeLessThan(5 * 600);
});

test("after a change too large to follow, the server that did not index it sees it, and watches the new folders", async () => {
  await using first = open({ ...notes(1200, "heron"), "remade/old.md": note("old") }, { watch: true });
  await using second = open({}, { root: first.root, watch: true });
  await Promise.all([finds(first, "heron", 1200), finds(second, "heron", 1200)]);
  rmSync(`${first.root}/notes`, { recursive: true });
  rmSync(`${first.root}/remade`, { recursive: true });
  writeFiles(first.root, { ...notes(1200, "egret"), "remade/new.md": note("new"), "added/deep/new.md": note("new") });
  await finds(first, "egret", 1200);
  await finds(second, "egret", 1200);
  expect(await found(second, "heron")).toEqual([]);

  await first.close();
  writeFiles(first.root, {
    "remade/new.md": note("stork"),
    "added/deep/new.md": note("stork"),
    "notes/1.md": note("stork"),
  });
  await finds(second, "stork", 3);
});
