import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, renameSync } from "node:fs";
import { scratch, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { commitDraft, draftOf, found, note, open, put, textAt } from "../bundle.fixture.ts";
import { git, gitEnv } from "./git.fixture.ts";
import { sync } from "./sync.ts";

/** Two machines' clones of one bare repository, with the bundle in `folder` of each. */
async function clones(folder = "", start = { "/f/shared.md": note("one\n\ntwo\n\nthree") }) {
  const remote = scratch();
  git(remote, "init", "--bare");
  const [a, b] = ["2026-01-01", "2026-01-02"].map((day) => {
    const top = scratch();
    git(top, "clone", remote, ".");
    mkdirSync(top + folder, { recursive: true });
    return Object.assign(
      open(
        {},
        { root: top + folder, git: { autocommit: false, env: gitEnv(), home: scratch() }, now: () => new Date(day) },
      ),
      { top },
    );
  });
  if (folder) for (const kb of [a, b]) await kb.git.allowRepository();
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
  for (const kb of [pair.a, pair.b]) expect((await kb.inventory()).conflicts).toEqual(conflicts);
});

test.each(["a", "b"])(
  "an edit of what %s deleted is kept as a conflicting copy, and both sides show it",
  async (deleting) => {
    await using pair = await clones();
    await put(pair[deleting], { "/f/shared.md": null });
    await replace(pair[deleting === "a" ? "b" : "a"], "two", "edited");
    const { conflicts, text } = await exchange(pair);
    expect(text).toContain(`the other changed, which is kept as ${conflicts[0]}`);
    expect(pair.a.read("/f/shared.md")).toBeNull();
    expect(textAt(pair.a, conflicts[0])).toContain("edited");
    for (const kb of [pair.a, pair.b]) expect((await kb.inventory()).conflicts).toEqual(conflicts);
  },
);

const STEPS = {
  "/f/shared.md": note(
    ["![](x.png)", ...Array.from({ length: 20 }, (_, i) => `Step ${i} of the runbook.`)].join("\n\n"),
  ),
};

function move(kb, edit = (text) => text) {
  const text = edit(textAt(kb, "/f/shared.md"));
  return put(kb, { "/f/shared.md": null, "/new ops/shared.md": text });
}

test.each([
  ["a", "b", ""],
  ["b", "a", "/notes"],
])("when %s moves a concept, %s's edit follows it (bundle at %j)", async (moving, editing, folder) => {
  await using pair = await clones(folder, STEPS);
  await move(pair[moving], (text) => text.replace("(x.png)", "(../f/x.png)"));
  await replace(pair[editing], "Step 7 of", "Seventh of");
  expect(await exchange(pair)).toMatchObject({ conflicts: [], text: expect.stringContaining("has followed it") });
  expect((await pair.a.find()).map(({ path }) => path)).toEqual(["/new ops/shared.md"]);
  expect(textAt(pair.a, "/new ops/shared.md")).toMatch(/\.\.\/f\/x\.png[\s\S]*Seventh of/);
});

test("an attachment that one side moves and the other replaces is moved and replaced", async () => {
  await using pair = await clones("", { ...STEPS, "/a.png": "\0old" });
  renameSync(`${pair.a.root}/a.png`, `${pair.a.root}/b.png`);
  writeFiles(pair.b.root, { "a.png": "\0new" });
  expect((await exchange(pair)).conflicts).toEqual([]);
  expect([pair.a.readFile("/a.png"), textAt(pair.a, "/b.png")]).toEqual([null, "\0new"]);
});

test("a move to a name that the other side has taken loses none of the three texts", async () => {
  await using pair = await clones("", STEPS);
  await move(pair.a);
  await replace(pair.b, "Step 7 of", "Seventh of");
  await put(pair.b, { "/new ops/shared.md": note("quite another") });
  await exchange(pair);
  for (const text of ["Step 7 of", "Seventh of", "quite another"]) {
    expect(Object.values(snapshot(pair.a.root)).join()).toContain(text);
  }
});

test("a new note from the same template is not taken for a deleted one that moved", async () => {
  await using pair = await clones("", STEPS);
  await put(pair.a, { "/f/shared.md": null, "/g/shared.md": `${STEPS["/f/shared.md"]}Another matter.\n` });
  await replace(pair.b, "Step 7 of", "Seventh of");
  const { conflicts } = await exchange(pair);
  expect(textAt(pair.a, conflicts[0])).toContain("Seventh");
  expect(textAt(pair.a, "/g/shared.md")).not.toContain("Seventh");
});

test("edits merge where both sides made the same move, and different moves are reported", async () => {
  await using pair = await clones("", { ...STEPS, "/x.md": note("x") });
  await move(pair.a, (text) => text.replace("Step 1 of", "First of"));
  await move(pair.b, (text) => text.replace("Step 7 of", "Seventh of"));
  for (const side of ["a", "b"]) await put(pair[side], { "/x.md": null, [`/${side}.md`]: note("x") });
  expect(await exchange(pair)).toMatchObject({
    conflicts: [],
    text: expect.stringContaining("delete /a.md or its twin"),
  });
  expect(textAt(pair.a, "/new ops/shared.md")).toMatch(/First of[\s\S]*Seventh of/);
});

test("what people write in a log or an index is kept from both sides", async () => {
  await using pair = await clones();
  const [log, index] = ["# Runs\n\n## 2026-12-01\n\nran 5k\n", "* [shared](shared.md)"];
  writeFiles(pair.a.root, { "f/log.md": log });
  await exchange(pair);
  writeFiles(pair.a.root, { "f/log.md": `${log}\n## 2026-12-02\n\nran 6k\n`, "f/index.md": `${index} - from a\n` });
  writeFiles(pair.b.root, { "f/log.md": `${log}\n## 2026-12-03\n\nran 7k\n`, "f/index.md": `${index} - from b\n` });
  expect((await exchange(pair)).conflicts).toEqual([]);
  expect(textAt(pair.a, "/f/log.md")).toBe(`${log}\n## 2026-12-03\n\nran 7k\n\n## 2026-12-02\n\nran 6k\n`);
  expect(textAt(pair.a, "/f/index.md")).toBe(`${index} - from b\n${index} - from a\n`);
  await put(pair.a, { "/f/shared.md": null });
  expect(pair.a.readFile("/f/index.md")).toBeNull();
});

test("the index of a folder that one side emptied lists only what the other added", async () => {
  await using pair = await clones();
  await put(pair.a, { "/f/shared.md": null });
  await put(pair.b, { "/f/new.md": note("new") });
  await exchange(pair);
  expect(textAt(pair.a, "/f/index.md")).toBe("# Fact\n\n* [new](new.md)\n");
});

test("a concept that both sides describe anew is listed once", async () => {
  await using pair = await clones();
  for (const side of ["a", "b"]) await put(pair[side], { "/f/shared.md": note("x", `description: From ${side}`) });
  await exchange(pair);
  expect(textAt(pair.a, "/f/index.md")).toBe("# Fact\n\n* [shared](shared.md) - From b\n");
});

test("a name that is a file on one side and a folder on the other is left to the person", async () => {
  await using pair = await clones();
  await put(pair.a, { "/c.md": note("file") });
  await put(pair.b, { "/c.md/x.md": note("in a folder") });
  await sync(pair.a);
  await expect(sync(pair.b)).rejects.toThrow("/c.md is a file on one side");
});

test("a note that Git ignores here is never overwritten by one from the remote", async () => {
  await using pair = await clones();
  writeFiles(pair.a.root, { ".git/info/exclude": "private/\n", "private/p.md": "mine" });
  writeFiles(pair.b.root, { "private/p.md": "theirs" });
  await sync(pair.b);
  await expect(sync(pair.a)).rejects.toThrow(/private\/p\.md[\s\S]*move or remove/);
  expect(textAt(pair.a, "/private/p.md")).toBe("mine");
});

test("a deletion that a move overrules is reported", async () => {
  await using pair = await clones("", STEPS);
  await move(pair.a);
  await put(pair.b, { "/f/shared.md": null });
  expect((await exchange(pair)).text).toContain("the other moved to /new ops/shared.md");
});

test("hidden files, but for Git's own, are shared only once a person has added them to Git", async () => {
  await using pair = await clones();
  writeFiles(pair.a.root, {
    ".env": "A=1",
    ".trash/t.md": "t",
    ".gitignore": "*.tmp",
    ".mine": "",
    "f/new.md": note("new"),
  });
  git(pair.a.root, "add", ".mine");
  await sync(pair.a);
  await sync(pair.b);
  expect(
    git(pair.b.root, "ls-files")
      .split("\n")
      .filter((name) => /^\.|new/.test(name)),
  ).toEqual([".gitignore", ".mine", "f/new.md"]);
});

test("a branch that the remote lacks is refused, and the remedy joins the remote's own", async () => {
  await using pair = await clones();
  await using kb = open({ "mine.md": note("mine") }, { git: { autocommit: false, env: gitEnv() } });
  git(kb.root, "init", "--initial-branch=master");
  git(kb.root, "remote", "add", "origin", git(pair.a.root, "remote", "get-url", "origin"));
  const { message } = await sync(kb).catch((error) => error);
  expect(message).toContain("origin has no branch master");
  git(kb.root, .../`git (branch .*?)`/.exec(message)[1].split(" "));
  await sync(kb);
  await sync(pair.a);
  expect(snapshot(kb.root)).toEqual(snapshot(pair.a.root));
  expect(await found(pair.a, "mine")).toEqual(["/mine.md"]);
});

test("two bundles that began apart become one", async () => {
  await using pair = await clones("", null);
  await put(pair.a, { "/a.md": note("a") });
  await put(pair.b, { "/b.md": note("b") });
  await exchange(pair);
  expect(textAt(pair.a, "/index.md")).toBe('---\nokf_version: "0.2"\n---\n\n# Fact\n\n* [b](b.md)\n* [a](a.md)\n');
  expect(pair.a.log()).toHaveLength(2);
});

test("a commit that touches a file outside the bundle is never pushed, and others' code is received", async () => {
  await using pair = await clones("/notes");
  const { a, b } = pair;
  writeFiles(a.top, { "code.txt": "WIP" });
  git(a.top, "add", "code.txt");
  git(a.top, "commit", "-m", "WIP");
  await put(a, { "/a.md": note("a") });
  const shared = git(a.top, "ls-remote", "origin");
  await expect(sync(a)).rejects.toThrow("code.txt is outside the bundle");
  expect(git(a.top, "ls-remote", "origin")).toBe(shared);

  git(a.top, "push");
  await put(b, { "/b.md": note("b") });
  await exchange(pair);
  expect(git(b.top, "ls-files")).toContain("code.txt");
});

test("a branch that follows one of another name is not pushed to it", async () => {
  await using pair = await clones("/notes");
  const { a } = pair;
  git(a.top, "switch", "-c", "feature", "origin/main");
  await put(a, { "/a.md": note("a") });
  const shared = git(a.top, "ls-remote", "origin");
  await expect(sync(a)).rejects.toThrow("feature follows main");
  expect(git(a.top, "ls-remote", "origin")).toBe(shared);
});

test("a repository around the bundle gets no note until a person says yes", async () => {
  const [remote, top] = [scratch(), scratch({ "README.md": "Dotfiles" })];
  git(remote, "init", "--bare");
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Dotfiles"], ["remote", "add", "origin", remote]])
    git(top, ...args);
  git(top, "push", "origin", "main");
  const home = `${top}/.librarian`;
  await using kb = open({}, { root: `${home}/bundle`, git: { autocommit: true, env: gitEnv(), home } });
  expect((await put(kb, { "/a.md": note("a") })).warnings).toEqual([expect.stringContaining("does not track it")]);
  await expect(sync(kb)).rejects.toThrow("--use-repository");
  expect(git(top, "ls-files")).toBe("README.md");
  await kb.git.allowRepository();
  await sync(kb);
  expect(git(remote, "ls-tree", "-r", "--name-only", "main")).toContain(".librarian/bundle/a.md");
});

test.each(["/inbox", "/facts"])(
  "both sides delete one short note in %s and add another, with no clash",
  async (folder) => {
    const fields =
      "status: draft\ngenerated: {by: librarian/0.1.0, at: 2026-01-01T00:00:00Z}\nintent: add\nproject: red/api";
    await using pair = await clones("", { [`${folder}/old.md`]: note("Use tabs.", fields) });
    await put(pair.a, { [`${folder}/old.md`]: null, [`${folder}/a.md`]: note("Port 8884.", fields) });
    await put(pair.b, { [`${folder}/old.md`]: null, [`${folder}/b.md`]: note("Ask Ops.", fields) });
    expect((await exchange(pair)).text).toBe("Received 1 commit and sent 2.");
    expect((await pair.a.find()).map(({ path }) => path)).toEqual([`${folder}/a.md`, `${folder}/b.md`]);
  },
);

test("with commit.gpgsign, the merge is signed", async () => {
  await using pair = await clones();
  const signer = "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo made-up-signature";
  writeFiles(pair.b.root, { ".git/sign": signer });
  chmodSync(`${pair.b.root}/.git/sign`, 0o755);
  git(pair.b.root, "config", "gpg.program", `${pair.b.root}/.git/sign`);
  git(pair.b.root, "config", "commit.gpgsign", "yes");
  for (const side of ["a", "b"]) await put(pair[side], { [`/${side}.md`]: note(side) });
  await exchange(pair);
  expect(git(pair.a.root, "cat-file", "commit", "HEAD")).toMatch(/gpgsig made-up-signature[\s\S]*librarian: merge/);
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
