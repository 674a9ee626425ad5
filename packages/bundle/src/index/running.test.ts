import { expect, spyOn, test } from "bun:test";
import * as fs from "node:fs";
import { eventually, scratch, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { found, note, open, put } from "../bundle.fixture.ts";
import { repair } from "../repair.ts";
import { exportBundle } from "../transfer/export.ts";
import { stageImport } from "../transfer/import.ts";
import { Watcher } from "./disk/watcher.ts";

const finds = (kb, text, paths) => eventually(async () => Bun.deepEquals(await found(kb, text), paths));

const PROJECT = {
  ".gitignore": "venv/\r\n*.local.*\r\n!keep.local.md\r\n",
  "config.local.yml": "port: 1",
  "notes/retry.md": note("Some words on how we retry, among others. [mine](/mine.local.md)"),
  "mine.local.md": note("private"),
  "venv/lib/retry.md": "---\ntitle: retry: retry\n---\nretry [gone](/x/mine.local.md)",
};

async function exported(kb) {
  let text = "";
  await exportBundle(kb, (part) => (text += part));
  const { concepts, files, skipped } = JSON.parse(text);
  return { paths: [...concepts, ...files].map(({ path }) => path), skipped };
}

test("an untyped file that Git ignores is searched last and exported, but raises no problem and is not repaired", async () => {
  await using kb = open(PROJECT);
  expect(await found(kb, "retry")).toEqual(["/notes/retry.md", "/venv/lib/retry.md"]);
  expect(await kb.inventory()).toMatchObject({ problems: [], brokenLinks: [], orphans: [], links: 1 });
  const before = snapshot(`${kb.root}/venv`);
  await repair(kb, "test/1");
  expect(snapshot(`${kb.root}/venv`)).toEqual(before);
  expect((await exported(kb)).paths).toContain("/venv/lib/retry.md");
});

test("nested and negated patterns count, and an edit of .gitignore is followed", async () => {
  const more = { "keep.local.md": "x", "a/.gitignore": "*\n!b.md", "a/b.md": "x", "a/c.md": "x", ".../d.md": "x" };
  await using kb = open({ ...PROJECT, ...more }, { watch: true });
  const ignored = async () => (await kb.find()).filter((entry) => entry.ignored).map(({ path }) => path);
  expect(await ignored()).toEqual(["/a/c.md", "/venv/lib/retry.md"]);
  writeFiles(kb.root, { ".gitignore": "keep*" });
  await eventually(async () => Bun.deepEquals(await ignored(), ["/a/c.md", "/keep.local.md"]));
  expect((await kb.inventory()).problems.map(({ path }) => path)).toContain("/venv/lib/retry.md");
});

test("an excluded path is not searched, read or written, and an export lists it as skipped", async () => {
  await using earlier = open(PROJECT);
  await earlier.inventory();
  await using kb = open({}, { root: earlier.root, exclude: ["venv/", "*.local.*"] });
  expect(await found(kb, "retry private")).toEqual(["/notes/retry.md"]);
  expect(() => kb.read("/mine.local.md")).toThrow("LIBRARIAN_EXCLUDE");
  const edits = [{ path: "/venv/a.md", before: null, after: Buffer.from("x") }];
  await expect(kb.commit({ actor: "test/1", summary: "s", edits })).rejects.toThrow("LIBRARIAN_EXCLUDE");
  const { paths, skipped } = await exported(kb);
  expect(paths).toEqual(["/notes/retry.md"]);
  expect(skipped.map(({ path }) => path)).toContainValues(["/config.local.yml", "/mine.local.md", "/venv"]);
  const { proposal } = await stageImport(kb, { name: "nothing", files: [], mayDelete: () => true }, "replace");
  expect(proposal.edits.map(({ path }) => path)).toEqual(["/notes/retry.md"]);
});

test.each([
  ["moved away", (root) => fs.renameSync(root, `${scratch()}/old`)],
  ["removed", (root) => fs.rmSync(root, { recursive: true })],
])("a bundle that is %s and made again is followed, and nothing is created until a write", async (_how, remove) => {
  await using kb = open({ "f/a.md": note("apple") }, { watch: true });
  for (const word of ["berry", "cherry"]) {
    await kb.inventory();
    remove(kb.root);
    writeFiles(kb.root, { "f/b.md": note(word) });
    await finds(kb, `apple ${word}`, ["/f/b.md"]);
    writeFiles(kb.root, { "f/c.md": note("damson") });
    await finds(kb, "damson", ["/f/c.md"]);
    expect(fs.readdirSync(kb.root)).toEqual(["f"]);
  }
  await put(kb, { "/e.md": note("elder") });
  expect(await found(kb, "elder")).toEqual(["/e.md"]);
  expect(fs.readdirSync(`${kb.root}/.librarian/cache`).join()).toContain("index-");
});

test("a symbolic link to the bundle that is pointed elsewhere is followed, by reads and by writes", async () => {
  const top = scratch({ "one/a.md": note("apple"), "two/b.md": note("apple") });
  fs.symlinkSync("one", `${top}/link`);
  await using kb = open({}, { root: `${top}/link`, watch: true });
  expect(await found(kb, "apple")).toEqual(["/a.md"]);
  fs.unlinkSync(`${top}/link`);
  fs.symlinkSync("two", `${top}/link`);
  await put(kb, { "/c.md": note("cherry") });
  expect(await found(kb, "apple")).toEqual(["/b.md"]);
  expect([fs.existsSync(`${top}/one/c.md`), fs.existsSync(`${top}/two/c.md`)]).toEqual([false, true]);
});

test("with no watches left, status says so, no watch is asked for again, and reads still follow edits", async () => {
  using watch = spyOn(fs, "watch").mockImplementation(() => {
    throw Object.assign(new Error("no space"), { code: "ENOSPC" });
  });
  await using kb = open({ "a/a.md": note("apple"), "b/b.md": note("berry") }, { watch: true });
  expect((await kb.inventory()).problems[0].message).toContain("no file watches left");
  writeFiles(kb.root, { "b/b.md": note("cherry") });
  await finds(kb, "cherry", ["/b/b.md"]);
  expect(watch).toHaveBeenCalledTimes(1);
});

test("as on macOS, one recursive watch serves every folder and outlasts a sweep", async () => {
  const root = scratch({ "a/b/c.md": "x", ".git/x": "x" });
  using watch = spyOn(fs, "watch");
  const changed = new Set();
  const watcher = new Watcher(root, () => changed.add(...watcher.take()), true);
  for (let sweep = 0; sweep < 2; sweep++) {
    watcher.drop("/");
    for (const folder of ["/", "/a", "/a/b"]) watcher.add(folder);
  }
  writeFiles(root, { ".git/x": "y", "a/b/c.md": "y" });
  await eventually(() => changed.size > 0);
  watcher.close();
  expect([...changed]).toEqual(["/a/b/c.md"]);
  expect(watch).toHaveBeenCalledTimes(1);
});
