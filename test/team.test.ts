import { expect, test } from "bun:test";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { connect, librarian } from "./support/librarian.ts";
import { eventually, everyByte, scratch, snapshot, writeFiles } from "./support/scratch.ts";
import { teammate } from "./support/team.ts";

const CONFIG = 'version = 1\nbundle = "memory"\ndocs = ["docs"]\n';
const START = { hook_event_name: "SessionStart", source: "startup" };
const PROMPT = {
  hook_event_name: "UserPromptSubmit",
  prompt: "Why does the webhook dispatcher cap retries with jitter?",
};
const RETRIES = "The webhook dispatcher caps retries at five, with jitter, since the gateway throttles bursts.";

test("a note goes from init, through a worktree and a merge, to a teammate's hook, and no personal word does", async () => {
  const [ada, bo, base] = [teammate("ada"), teammate("bo"), scratch()];
  const [remote, adas, branch, bos] = ["acme/api.git", "ada", "ada-branch", "bo"].map((name) => `${base}/${name}`);
  ada.git(base, "init", "--bare", remote);
  ada.git(base, "clone", remote, adas);
  writeFiles(adas, {
    "src/retry.ts": "const RETRIES = 5;\n",
    "docs/adr/1.md": "# Use a queue\n\nWe queue invoices.\n",
  });
  expect((await ada.run(adas, "init")).stdout).toContain("docs/**/*.md (1)");
  ada.commit(adas);
  ada.git(adas, "push", "origin", "main");
  ada.git(adas, "worktree", "add", "-b", "retries", branch);

  await using adasAgent = await connect({ env: ada.env, cwd: `${branch}/src` });
  const personal = await adasAgent.call("memory_add", { content: "Zanzibar: I find the webhook dispatcher ugly." });
  const inboxNote = /\/inbox\/\S+\.md/.exec(personal)[0];
  for (const leak of [{ content: `See [this](${inboxNote}).` }, { content: "A fact.", sources: [inboxNote] }]) {
    expect(await adasAgent.call("memory_add", { ...leak, scope: "team" })).toStartWith("Error: Nothing was written");
  }
  const added = await adasAgent.call("memory_add", { content: RETRIES, scope: "team", sources: ["retry.ts#L1"] });
  const path = /repo:\/memory\/\S+\.md/.exec(added)[0];
  expect(ada.git(branch, "status", "--porcelain", "--ignored", "-uall")).toBe(`?? ${path.slice(6)}\n`);
  expect(readFileSync(branch + path.slice(5), "utf8")).toMatch(/repo:\/src\/retry\.ts#L1.*\(ada@example\.com\)/s);
  const both = await adasAgent.call("memory_search", { query: "webhook dispatcher" });
  expect(both).toContain("(personal, ");
  expect(both).toContain("(team note, ");
  ada.commit(branch);

  bo.git(base, "clone", remote, bos);
  await using bosAgent = await connect({ env: bo.env, cwd: bos, sdk: 1 });
  expect(await bosAgent.call("memory_search", { query: "invoices" })).toStartWith("1. repo:/docs/adr/1.md");
  await bosAgent.call("memory_add", { content: "Quokka: my own reminder." });
  await bosAgent.call("memory_add", { content: "Releases are cut on Mondays.", scope: "team" });
  bo.commit(bos);
  bo.git(bos, "push");
  ada.git(adas, "pull", "origin", "main");
  ada.git(adas, "merge", "--no-edit", "retries");
  ada.git(adas, "push", "origin", "main");
  bo.git(bos, "pull");

  await eventually(async () => (await bosAgent.call("memory_search", { query: "jitter" })).includes(path));
  expect(await bosAgent.call("memory_query", { question: "How many retries?" })).toContain(path);
  expect(await bo.hook(bos, PROMPT)).toBe("");
  const untrusted = await bo.hook(bos, START);
  expect(untrusted).toContain("librarian trust");
  expect(untrusted).not.toMatch(/webhook|Mondays|queue/i);
  await bo.run(bos, "trust");
  expect(await bo.hook(`${bos}/src`, PROMPT)).toMatch(new RegExp(`${path} \\(team note.*caps retries at five`));
  expect(await bo.hook(bos, START)).toContain(path);

  await bo.run(bos, "pin", path);
  expect(await bo.hook(bos, START)).toMatch(/team note.*pinned\)/);
  await bo.run(bos, "pin", "--remove", path);
  const edit = { hook_event_name: "PreToolUse", tool_name: "Edit", tool_input: { file_path: `${bos}/src/retry.ts` } };
  expect(await bo.hook(bos, edit)).toContain(path);

  expect(await bosAgent.call("memory_read", { path })).not.toContain("stale");
  writeFiles(bos, { "src/retry.ts": "const RETRIES = 9;\n" });
  expect(await bosAgent.call("memory_read", { path })).toContain("repo:/src/retry.ts#L1 has changed");
  expect(await adasAgent.call("memory_read", { path })).not.toContain("stale");
  await bosAgent.call("memory_update", { path, old: "since", new: "because" });
  expect(await bosAgent.call("memory_update", { path, confirm: true })).toStartWith(`Confirmed ${path}`);
  expect((await bo.run(bos, "check", "--strict")).code).toBe(0);

  await bo.run(bos, "trust", "--remove");
  expect(await bo.hook(bos, PROMPT)).toBe("");
  expect(everyByte(base) + ada.git(remote, "log", "--all", "-p")).not.toMatch(/zanzibar|quokka/i);
  expect(Object.keys(snapshot(bos)).filter((file) => /(?:index|log)\.md/.test(file))).toEqual([]);
}, 240_000);

test("a personal note's source is checked against the checkout where it is read, and only in its repository", async () => {
  const ada = teammate("ada");
  const [first, other] = [ada.repository({ Makefile: "all:\n" }), ada.repository({ Makefile: "other:\n" })];
  ada.git(first, "remote", "add", "origin", "/acme/api.git");
  await ada.run(first, "add", "Build with make.", "--source", "Makefile");
  const moved = `${scratch()}/moved`;
  renameSync(first, moved);
  const staleIn = async (cwd) => (await ada.run(cwd, "search", "make", "--json")).json().hits[0].stale;
  expect(await staleIn(moved)).toEqual([]);
  expect(await staleIn(other)).toEqual([]);
  writeFiles(moved, { Makefile: "all: test\n" });
  expect(await staleIn(moved)).toEqual(["its source repo:/Makefile has changed"]);
  const [{ path }] = (await ada.run(moved, "search", "make", "--json")).json().hits;
  await ada.run(moved, "update", "--path", path, "--confirm");
  writeFiles(moved, { Makefile: "all: lint\n" });
  expect(await staleIn(moved)).toHaveLength(1);
}, 120_000);

test("an invalid librarian.toml is named, and the personal memory goes on working", async () => {
  const ada = teammate("ada");
  const cwd = ada.repository({ "librarian.toml": 'version = 1\nbundle = "../elsewhere"\n' });
  await using agent = await connect({ env: ada.env, cwd });
  await agent.call("memory_add", { content: "Tea is at four." });
  expect(await agent.call("memory_search", { query: "tea" })).toMatch(/Tea is at four.*librarian\.toml:2: .* outside/s);
  expect(await agent.call("memory_add", { content: "x", scope: "team" })).toMatch(/^Error: .*librarian\.toml:2/);
  writeFiles(cwd, { "librarian.toml": CONFIG, "docs/a.md": "Coffee is at nine." });
  expect(await agent.call("memory_search", { query: "coffee" })).toStartWith("1. repo:/docs/a.md");
  expect(await agent.call("memory_update", { path: "repo:/docs/a.md", old: "nine", new: "ten" })).toContain(
    "writes only",
  );
}, 120_000);

test("with BUNDLE_ROOT on the team's folder, a private note is still personal", async () => {
  const checkout = teammate("ada").repository({ "librarian.toml": CONFIG, "memory/a.md": note("Shared.") });
  const bo = teammate("bo", { BUNDLE_ROOT: `${checkout}/memory` });
  expect((await bo.run(scratch(), "add", "Zanzibar.")).stderr).toContain("holds a team's notes");
  expect(everyByte(checkout)).not.toContain("Zanzibar");
  expect(everyByte(bo.bundle)).toContain("Zanzibar");
}, 60_000);

test("share moves notes and playbooks, help shows them, and a team change can be undone", async () => {
  const [ada, bo] = [teammate("ada"), teammate("bo")];
  const cwd = ada.repository({ "librarian.toml": CONFIG });
  writeFiles(ada.bundle, {
    "servers/jira/notes/keys.md": "---\ntype: MCP Note\nserver: jira\n---\nIssue keys must be upper case.\n",
    "servers/jira/tools.md": "---\ntype: MCP Tools\nserver: jira\n---\n",
  });
  expect((await ada.run(cwd, "share", "/servers/jira/tools.md")).stderr).toContain("keeps for themselves");
  const shared = (await ada.run(cwd, "share", "/servers/jira/notes/keys.md", "--json")).json();
  await using agent = await connect({ env: bo.env, cwd });
  expect(await agent.call("librarian_help", { server: "jira" })).toContain("must be upper case. (team, ");
  expect(await agent.call("librarian_search", { query: "issue keys" })).toContain("(team)");
  const before = snapshot(cwd);
  await agent.call("librarian_note", {
    server: "jira",
    claim: "Zanzibar boards are slow.",
    kind: "tip",
    basis: "observed",
  });
  expect(everyByte(bo.bundle)).toContain("Zanzibar");
  expect(snapshot(cwd)).toEqual(before);

  expect((await ada.run(cwd, "history", "--team")).stdout).toContain(shared.changes[0].id);
  await ada.run(cwd, "undo", shared.changes[0].id);
  expect(existsSync(`${cwd}/memory`)).toBe(false);
}, 120_000);

test("check needs no home and no settings, writes nothing, and exits 1 with file:line", async () => {
  const cwd = scratch({ "librarian.toml": CONFIG, "memory/a.md": note("[Gone](../docs/nope.md)") });
  const env = { HOME: `${cwd}/none`, LIBRARIAN_WAIT: "nonsense" };
  const { code, stdout } = await librarian(["check"], { env, cwd });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^memory\/a\.md:\d+: The link \.\.\/docs\/nope\.md/m)]);
  expect((await librarian(["check", "--json"], { env, cwd })).json()).toMatchObject({ ok: false, files: 1 });
  expect(Object.keys(snapshot(cwd))).toHaveLength(2);
}, 60_000);
