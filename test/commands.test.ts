import { expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { Draft, KnowledgeBase } from "@librarian/bundle";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { git } from "../packages/bundle/src/git/git.fixture.ts";
import { commandLine, connect, librarian, offlineEnv } from "./support/librarian.ts";
import { needs } from "./support/needs.ts";
import { everyByte, scratch, snapshot } from "./support/scratch.ts";

function shell(bundle, extra = {}) {
  const env = offlineEnv("", extra);
  return (...args) => librarian([...args, "--bundle", bundle], { env, stdin: "Piped\nkumquat" });
}

test("add, search, read, update, history and undo, as text and as JSON", async () => {
  const bundle = scratch({ "a.md": note("one apple") });
  const run = shell(bundle);
  const added = (await run("add", "-", "--json")).json();
  expect((await run("search", "kumquat", "--json")).json().hits).toMatchObject([{ path: added.note, status: "draft" }]);
  const corrected = (await run("update", "--path", "a.md", "--old", "one", "--new", "two", "--json")).json();
  expect((await run("read", "a")).stdout).toContain("two apple");
  expect((await run("history", "/a.md")).stdout).toMatch(
    new RegExp(`^${corrected.changeId} [\\s\\S]*-one apple\\n\\+two apple\\n$`),
  );
  for (const { changeId } of [corrected, added]) expect((await run("undo", changeId)).code).toBe(0);
  expect(snapshot(bundle)["/a.md"]).toBe(note("one apple"));
  expect((await run("status")).stdout).toContain("1 concept,");
});

test("a concept's history goes on past a move", async () => {
  const bundle = scratch({ "a.md": note("one apple") });
  const run = shell(bundle);
  await run("update", "--path", "a.md", "--old", "one", "--new", "two");
  const kb = new KnowledgeBase({ root: bundle });
  const draft = new Draft(kb, { access: "person" });
  await draft.move("/a.md", "/b.md", "Renamed");
  await kb.commit(await draft.close("human:ada", "Renamed"));
  await kb.close();
  expect((await run("history", "b", "--json")).json()).toMatchObject([
    { path: "/b.md", movedFrom: "/a.md" },
    { path: "/a.md", diff: expect.stringContaining("+two apple") },
  ]);
});

test("exit codes tell a failure from a misuse, and stdout stays clean", async () => {
  const run = shell(scratch());
  expect(await run("read", "none")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^Error: There is no concept/),
  });
  expect(await run("search", "a", "--limit", "x")).toMatchObject({ code: 2, stdout: "" });
  expect(await shell("/no/such/folder")("status")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Check --bundle"),
  });
  expect((await shell(scratch(), { LIBRARIAN_WAIT: "5" })("mcp")).stderr).toContain(
    "LIBRARIAN_WAIT must be a duration",
  );
});

test("forget leaves no byte of a concept outside Git, and says what Git holds", async () => {
  const bundle = scratch({
    "f/secret.md": note("the quokka plan", "title: Quokka"),
    "f/other.md": note("[it](secret.md) stays"),
  });
  git(bundle, "init");
  const run = shell(bundle, { GIT_AUTOCOMMIT: "true" });
  await run("update", "The quokka moved", "--path", "f/secret.md", "--old", "plan", "--new", "scheme");
  await run("update", "--path", "f/other.md", "--old", "stays", "--new", "remains");
  expect(everyByte(`${bundle}/.librarian`)).toContain("quokka");
  const { stdout } = await run("forget", "/f/secret.md");
  expect(stdout).toMatch(
    /Deleted \/f\/secret\.md: gone from 1 change[\s\S]*linked from \/f\/other\.md[\s\S]*Git still holds it.* 2 commits/,
  );
  await run("status");
  expect(everyByte(`${bundle}/.librarian`) + JSON.stringify(snapshot(bundle))).not.toMatch(/quokka/i);
  expect((await run("history", "--json")).json()).toMatchObject([{ files: [{ path: "/f/other.md" }] }]);
  expect((await run("forget", "/f/secret.md")).code).toBe(1);
});

test("after a sync, the next server's instructions no longer name what another clone forgot", async () => {
  const [remote, a, b] = [scratch(), scratch({ "s.md": note("x", "title: Quokka"), "t.md": note("y") }), scratch()];
  git(remote, "init", "--bare");
  for (const clone of [a, b]) {
    git(clone, "init");
    git(clone, "remote", "add", "origin", remote);
    await shell(clone)("sync");
  }
  const instructions = async () => {
    await using server = await connect({ env: offlineEnv(b) });
    return server.client.getInstructions();
  };
  expect(await instructions()).toContain("Quokka");
  await shell(a)("forget", "/s.md");
  for (const clone of [a, b]) await shell(clone)("sync");
  expect(await instructions()).not.toContain("Quokka");
});

// Permissions do not bind root, so there the command gives up the capability that overrides them.
const asUser = process.getuid() === 0 ? [Bun.which("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] : [];

test.if(needs("setpriv", !asUser.includes(null), "install util-linux"))(
  "a read-only bundle can be searched",
  async () => {
    for (const indexed of [false, true]) {
      const bundle = scratch({ "a.md": note("apple"), "locked.md": note("apple") });
      if (indexed) await shell(bundle)("status");
      chmodSync(`${bundle}/locked.md`, 0);
      Bun.spawnSync(["chmod", "-R", "a-w", bundle]);
      const run = (...args) =>
        Bun.spawnSync([...asUser, ...commandLine(args)], { env: offlineEnv(bundle), cwd: bundle });
      const [search, status, add] = [run("search", "apple"), run("status"), run("add", "x")];
      Bun.spawnSync(["chmod", "-R", "u+w", bundle]);
      expect(search.stdout.toString()).toMatch(/^1\. \/a\.md\n(?!.*locked)/s);
      expect(status.stdout.toString()).toContain("/locked.md may not be read");
      expect(add.stderr.toString()).toMatch(/Nothing was written.*may not be written/);
      expect(existsSync(`${bundle}/.librarian`)).toBe(indexed);
    }
  },
);
