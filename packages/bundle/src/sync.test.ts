import { expect, test } from "bun:test";
import { scratch, snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { commitDraft, draftOf, found, note, open, put, textAt } from "./bundle.fixture.ts";
import { git, gitEnv } from "./git.fixture.ts";
import { sync } from "./sync.ts";

/** Two machines' clones of one bare repository, with the bundle in `folder` of each. */
async function clones(folder = "", start = { "/f/shared.md": note("one\n\ntwo\n\nthree") }) {
  const remote = scratch();
  git(remote, "init", "--bare");
  const [a, b] = ["2026-01-01", "2026-01-02"].map((day) => {
    const top = scratch();
    git(top, "clone", remote, ".");
    writeFiles(top + folder, { ".keep": "" });
    return Object.assign(
      open({}, { root: top + folder, git: { autocommit: false, env: gitEnv() }, now: () => new Date(day) }),
      { top },
    );
  });
  if (start) {
    await put(a, start);
    for (const kb of [a, b]) await sync(kb);
  }
  return { a, b, [Symbol.asyncDispose]: () => Promise.all([a.close(), b.close()]) };
}

async function exchange({ a, b }) {
  const results = [await sync(a), await sync(b), await sync(a)];
  expect(snapshot(a.root)).toEqual(snapshot(b.root));
  expect(Object.values(snapshot(a.root)).join()).not.toMatch(/<<<<|====|>>>>/);
  for (const kb of [a, b]) expect(git(kb.root, "status", "--porcelain")).toBe("");
  return results[1];
}

async function replace(kb, old, replacement) {
  const draft = draftOf(kb);
  draft.patch("/f/shared.md", { text: { old, new: replacement } }, `Now ${replacement}`);
  await commitDraft(kb, draft);
}

test.each(["", "/notes"])("additions and separate edits merge, with the bundle at %j", async (folder) => {
  await using pair = await clones(folder);
  const { a, b } = pair;
  await put(a, { "/f/a.md": note("apple"), "/new/a.md": note("x") }, "From a");
  await put(b, { "/f/b.md": note("berry"), "/new/b.md": note("x") }, "From b");
  await replace(a, "one", "1");
  await replace(b, "three", "3");
  expect((await exchange(pair)).conflicts).toEqual([]);
  expect(a.read("/f/shared.md")).toMatchObject({ body: "\n1\n\ntwo\n\n3\n", date: "2026-01-02T00:00:00Z" });
  expect(await found(a, "berry")).toEqual(["/f/b.md"]);
  expect(textAt(a, "/f/index.md")).toBe("# Fact\n\n* [shared](shared.md)\n* [b](b.md)\n* [a](a.md)\n");
  expect(textAt(a, "/new/index.md")).toBe("# Fact\n\n* [b](b.md)\n* [a](a.md)\n");
  expect(textAt(a, "/index.md").match(/new\/index/g)).toHaveLength(1);
  expect(a.log().map(({ text }) => text.split(": ")[1])).toEqual(["Now 3", "From b", "Now 1", "From a", "A change"]);
  expect((await sync(b)).text).toBe("Up to date with origin.");
});

test("a real conflict keeps both versions, and shows on both sides", async () => {
  await using pair = await clones();
  await replace(pair.a, "two", "from a");
  await replace(pair.b, "two", "from b");
  const { conflicts, text } = await exchange(pair);
  expect(text).toContain(conflicts[0]);
  expect(textAt(pair.b, "/f/shared.md")).toContain("from b");
  expect(textAt(pair.b, conflicts[0])).toContain("from a");
  for (const kb of [pair.a, pair.b]) expect((await kb.survey()).conflicts).toEqual(conflicts);
});

test("of an edit and a deletion, the edit stays", async () => {
  await using pair = await clones();
  await put(pair.a, { "/f/shared.md": null });
  await replace(pair.b, "two", "2");
  await exchange(pair);
  expect(textAt(pair.a, "/f/shared.md")).toContain("2");
});

test("two bundles that began apart become one", async () => {
  await using pair = await clones("", null);
  await put(pair.a, { "/a.md": note("a") });
  await put(pair.b, { "/b.md": note("b") });
  await exchange(pair);
  expect(textAt(pair.a, "/index.md")).toBe('---\nokf_version: "0.2"\n---\n\n# Fact\n\n* [b](b.md)\n* [a](a.md)\n');
  expect(pair.a.log()).toHaveLength(2);
});

test("a clash outside the bundle is left to the person, with nothing half done", async () => {
  await using pair = await clones("/notes");
  for (const kb of [pair.a, pair.b]) {
    writeFiles(kb.top, { "code.txt": kb.top });
    git(kb.top, "add", "code.txt");
    git(kb.top, "commit", "-m", "Code");
  }
  await sync(pair.a);
  await expect(sync(pair.b)).rejects.toThrow("code.txt is outside the bundle");
  expect(git(pair.b.top, "status", "--porcelain")).toBe("");
});

test("no repository, no remote and an unreachable remote each name their remedy", async () => {
  await using kb = open({ "a.md": note("a") }, { git: { autocommit: false, env: gitEnv() } });
  await expect(sync(kb)).rejects.toThrow("git init");
  git(kb.root, "init");
  await expect(sync(kb)).rejects.toThrow("git remote add");
  git(kb.root, "remote", "add", "origin", `${scratch()}/missing`);
  await expect(sync(kb)).rejects.toThrow("does not appear to be a git repository");
});

test("a bundle that its repository ignores is not said to be shared", async () => {
  await using pair = await clones("/notes", null);
  writeFiles(pair.a.top, { ".gitignore": "notes/\n" });
  await expect(sync(pair.a)).rejects.toThrow("ignores");
});
