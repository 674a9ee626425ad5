import { expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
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

function committed(files) {
  const root = scratch(files);
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) git(root, ...args);
  return root;
}

function setHook(root, name, script) {
  writeFiles(root, { [`.git/hooks/${name}`]: `#!/bin/sh\n${script}` });
  chmodSync(`${root}/.git/hooks/${name}`, 0o755);
}

test.each([
  ["on no branch", ["switch", "--detach"], ["switch", "main"]],
  ["middle of a rebase", ["rebase", "other"], ["rebase", "--abort"]],
  ["middle of a merge", ["merge", "other"], ["merge", "--abort"]],
  ["middle of a cherry-pick", ["cherry-pick", "other"], ["cherry-pick", "--abort"]],
])("a note written %s is not committed there, and outlasts it", async (reason, enter, leave) => {
  const root = committed({ "code.txt": "0", "index.md": "", "log.md": "" });
  git(root, "branch", "other");
  for (const branch of ["other", "main"]) {
    git(root, "switch", branch);
    writeFiles(root, { "code.txt": branch });
    git(root, "commit", "-am", branch);
  }
  try {
    git(root, ...enter);
  } catch {
    // It stops at the conflict.
  }
  await using kb = open({}, { root, git: { autocommit: true, env: gitEnv(), waitMs: 1 } });
  expect((await put(kb, { "/a.md": note("a") })).warnings).toEqual([expect.stringContaining(reason)]);
  git(root, ...leave);
  expect(textAt(kb, "/a.md")).toBe(note("a"));
});

test("a job that a hook leaves running is neither waited for nor ended", async () => {
  await using kb = autocommitting(committed({ "a.md": note("a") }));
  const wait = "for i in $(seq 600); do [ -f .git/go ] && break; sleep 0.1; done";
  setHook(kb.root, "post-commit", `(${wait}; echo still here; touch .git/done) &`);
  expect((await put(kb, { "/b.md": note("b") })).warnings).toEqual([]);
  expect(existsSync(`${kb.root}/.git/done`)).toBe(false);
  writeFiles(kb.root, { ".git/go": "" });
  await eventually(() => existsSync(`${kb.root}/.git/done`));
});

test.if(Boolean(Bun.which("ssh-keygen")))("a locked signing key fails the commit, and nobody is asked", async () => {
  const root = committed({ "a.md": note("a") });
  Bun.spawnSync(["ssh-keygen", "-t", "ed25519", "-N", "made-up phrase", "-f", `${root}/.git/key`]);
  const settings = { "commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": `${root}/.git/key` };
  for (const setting of Object.entries(settings)) git(root, "config", ...setting);
  setHook(root, "ask", "echo made-up phrase");
  const env = { ...gitEnv(), SSH_ASKPASS: `${root}/.git/hooks/ask`, SSH_ASKPASS_REQUIRE: "force" };
  await using server = open({}, { root, git: { autocommit: true, env } });
  expect((await put(server, { "/b.md": note("b") })).warnings).toEqual([expect.stringContaining("passphrase")]);
  await using command = open({}, { root, git: { autocommit: true, env, attended: true } });
  expect((await put(command, { "/c.md": note("c") })).warnings).toEqual([]);
});

test("a new concept that Git ignores is reported, unless Git ignores the whole bundle", async () => {
  const top = committed({ ".gitignore": "build\nprivate/\n" });
  await using kb = open({}, { root: `${top}/notes`, git: { autocommit: false, env: gitEnv() } });
  const { warnings } = await put(kb, { "/build/flägs.md": note("a"), "/b.md": note("b") });
  expect(warnings).toEqual([expect.stringContaining("Git ignores /build/flägs.md")]);
  expect(await kb.ignoredByGit()).toEqual(["/build/flägs.md"]);
  git(top, "add", "--force", "notes/build");
  expect(await kb.ignoredByGit()).toEqual([]);
  await using unshared = open({}, { root: `${top}/private`, git: { autocommit: false, env: gitEnv() } });
  expect((await put(unshared, { "/a.md": note("a") })).warnings).toEqual([]);
});
