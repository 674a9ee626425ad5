import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { eventually, scratch, writeFiles } from "../../../../test/support/scratch.ts";
import { found, note, open, put, textAt } from "../bundle.fixture.ts";
import { git, gitEnv } from "./git.fixture.ts";

const autocommitting = (root) => open({}, { root, git: { autocommit: true, env: gitEnv() } });

test.each(["", "/docs/memory"])("only our paths are committed, with the bundle at %j", async (folder) => {
  const top = scratch({ "dirty.txt": "1", [`.${folder}/old.md`]: note("old"), [`.${folder}/mine.md`]: note("mine") });
  git(top, "init");
  git(top, "add", ".");
  git(top, "commit", "-m", "Start");
  writeFiles(top, {
    "dirty.txt": "2",
    "staged.txt": "s",
    [`.${folder}/mine.md`]: note("edited"),
    [`.${folder}/x.md`]: "untracked",
  });
  git(top, "add", "staged.txt");
  const theirs = git(top, "status", "--porcelain");
  await using kb = autocommitting(top + folder);
  expect((await put(kb, { "/*.md": note("a star"), "/old.md": null }, "--amend $(x)")).warnings).toEqual([]);
  expect(git(top, "status", "--porcelain")).toBe(theirs);
  const names = ["*.md", "index.md", "log.md", "old.md"].map((name) => `${folder}/${name}`.slice(1));
  expect(git(top, "show", "--no-renames", "--name-only", "--format=%s")).toBe(
    ["librarian: --amend $(x)", "", ...names].join("\n"),
  );
});

test("a Git failure is reported, and the write is kept", async () => {
  await using kb = autocommitting(scratch());
  expect((await put(kb, { "/a.md": note("a") })).warnings).toEqual([expect.stringContaining("not a git repository")]);
  git(kb.root, "init");
  writeFiles(kb.root, { ".git/hooks/pre-commit": "#!/bin/sh\necho no thanks >&2; exit 1" });
  chmodSync(`${kb.root}/.git/hooks/pre-commit`, 0o755);
  expect((await put(kb, { "/b.md": note("b") })).warnings).toEqual([
    expect.stringMatching(/saved, but not committed.*no thanks/),
  ]);
  expect([textAt(kb, "/a.md"), textAt(kb, "/b.md")]).toEqual([note("a"), note("b")]);
});

test("search follows a switch of branch", async () => {
  await using kb = open({ "f/a.md": note("apple") }, { watch: true });
  for (const args of [["init"], ["add", "."], ["commit", "-m", "a"], ["switch", "-c", "other"]]) git(kb.root, ...args);
  await put(kb, { "/f/a.md": null, "/g/b.md": note("apple") });
  for (const args of [
    ["add", "."],
    ["commit", "-m", "b"],
  ])
    git(kb.root, ...args);
  expect(await found(kb, "apple")).toEqual(["/g/b.md"]);
  git(kb.root, "switch", "main");
  await eventually(async () => String(await found(kb, "apple")) === "/f/a.md");
});

test("a slow hook holds up no write of a server, and every change still reaches Git", async () => {
  await using kb = open({}, { git: { autocommit: true, env: gitEnv(), waitMs: 1 } });
  git(kb.root, "init");
  writeFiles(kb.root, { ".git/hooks/pre-commit": "#!/bin/sh\nuntil [ -f .git/go ]; do sleep 0.05; done" });
  chmodSync(`${kb.root}/.git/hooks/pre-commit`, 0o755);
  for (const name of "ab") await put(kb, { [`/${name}.md`]: note(name) });
  writeFiles(kb.root, { ".git/go": "" });
  await kb.close();
  expect([git(kb.root, "ls-files"), git(kb.root, "status", "--porcelain")]).toEqual([
    "a.md\nb.md\nindex.md\nlog.md",
    "",
  ]);
});
