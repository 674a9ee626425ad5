// Secrets and control codes in hand-written files, through a real MCP client and the command.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { connect, librarian, offlineEnv } from "./support/librarian.ts";
import { everyByte, scratch } from "./support/scratch.ts";

const TOKEN = `ghp_${"q7Zx".repeat(9)}`;
const STAGING = note(`On db1 the password is Xk29fjq0Lm\nClone with ${TOKEN}`, `title: Staging ${TOKEN}\n`);

test("an agent is shown no hand-written secret, and its corrections keep them", async () => {
  const bundle = scratch({ "a.md": STAGING });
  const stored = () => readFileSync(`${bundle}/a.md`, "utf8");
  await using mcp = await connect({ env: offlineEnv(bundle) });
  const found = await mcp.call("memory_search", { query: "password" });
  const shown = await mcp.call("memory_read", { path: "/a.md" });
  const status = await mcp.call("memory_status");
  expect(found + shown + status).not.toMatch(/Xk29|q7Zx/);
  const line = STAGING.split("\n").findIndex((text) => text.includes("Xk29")) + 1;
  expect(JSON.parse(status).details.warnings).toContainEqual(expect.stringContaining(`/a.md:${line}: Holds a secret`));
  expect(stored()).toBe(STAGING);

  const [old] = /On db1.*/.exec(shown);
  await mcp.call("memory_update", { path: "/a.md", old, new: old.replace("db1", "db2") });
  expect(stored()).toContain("On db2 the password is Xk29fjq0Lm\n");
  const replaced = { path: "/a.md", old: old.replace("db1", "db2"), new: "On db2 the password is Other77pass" };
  expect(await mcp.call("memory_update", replaced)).toContain("placeholder over password");
  expect(stored()).toContain("On db2 the password is Xk29fjq0Lm\n");
});

test("a person reads a file as it is, edits around its secret, and can store a new one", async () => {
  const bundle = scratch({ "a.md": STAGING });
  const run = async (...args) => (await librarian(args, { env: offlineEnv(bundle) })).stdout;
  const replace = (old, text, ...flags) => run("update", "--path", "/a.md", "--old", old, "--new", text, ...flags);
  expect(await run("read", "/a.md")).toContain(STAGING);
  await replace("db1 the password is Xk29fjq0Lm", "db2 the password is Xk29fjq0Lm");
  await replace("password is Xk29fjq0Lm", "password is Other77pass", "--keep-secrets");
  expect(await run("read", "/a.md")).toContain("On db2 the password is Other77pass\n");

  expect(await run("add", "The password for prod is Zq81mmv7Rt")).toMatch(/password \(line 1\).*--keep-secrets/);
  expect(everyByte(bundle).toLowerCase()).not.toContain("zq81mmv7rt");
  await run("add", "--keep-secrets", "The password for prod is Zq81mmv7Rt");
  expect(everyByte(`${bundle}/inbox`)).toContain("The password for prod is Zq81mmv7Rt");
  expect(readdirSync(`${bundle}/inbox`).join()).not.toContain("zq81");
});

test("control codes in a heading or a file's name reach no terminal", async () => {
  const bundle = scratch({ "a.md": note("# One\x1b[2J\n\ntwo\rthree\u009b31m"), "b\u009b2J\x1b[H.md": "plain" });
  const commands = [["read", "/a.md"], ["read", "/a.md", "--heading", "none"], ["status"], ["--json", "search", "two"]];
  const runs = await Promise.all(commands.map((args) => librarian(args, { env: offlineEnv(bundle) })));
  for (const { stdout, stderr } of runs) {
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
    expect(stdout + stderr).toMatch(/\\u001b|\\u009b/);
  }
});
