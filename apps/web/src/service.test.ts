import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { claudeCode, lines } from "../../../packages/conversations/src/transcripts.fixture.ts";
import { commandLine, librarian, offlineEnv } from "../../../test/support/librarian.ts";
import { everyByte, repoRoot, scratch, snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { importOf, startWeb } from "./service.fixture.ts";

test("the first start makes a token, and --example serves a copy that is gone after a clean stop", async () => {
  const env = offlineEnv(scratch());
  const example = snapshot(`${repoRoot}/examples/bundle`);
  await using web = await startWeb(env, { command: commandLine(["web", "--example"]), token: null });
  const [, token] = /\/#token=(\S+)/.exec(web.output);
  const [, copy] = /Bundle +(\S+)/.exec(web.output);
  const settings = `${env.HOME}/.librarian/.env`;
  expect(readFileSync(settings, "utf8")).toContain(token);
  expect(statSync(settings).mode & 0o777).toBe(0o600);
  expect(await (await fetch(`${web.url}/health`)).json()).toEqual({ status: "ok" });

  const { body } = await web.api("POST", "/dreams/guided", importOf({}, "replace"), token);
  expect((await web.api("POST", `/dreams/${body.proposal.id}/approve`, undefined, token)).status).toBe(200);
  expect(snapshot(`${repoRoot}/examples/bundle`)).toEqual(example);

  const second = await librarian(["web"], { env: { ...env, PORT: new URL(web.url).port } });
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining(`Port ${new URL(web.url).port}`) });
  expect(await web.stop("SIGINT")).toBe(0);
  expect(existsSync(copy)).toBe(false);
});

test("a source that is added under --example leaves nothing in the user's catalog or home", async () => {
  const env = offlineEnv(scratch());
  const address = scratch({ "quokka/SKILL.md": "---\nname: quokka\ndescription: Feeds quokkas.\n---\nFeed them.\n" });
  await using web = await startWeb(env, { command: commandLine(["web", "--example"]) });
  expect((await web.api("POST", "/capabilities/sources/add", { address, id: "wombat" })).status).toBe(201);
  const { body } = await web.api("GET", "/capabilities");
  expect(body.sources).toMatchObject([{ id: "wombat", capabilities: 1 }]);
  await web.stop();
  expect(existsSync(body.root)).toBe(false);
  expect(everyByte(env.HOME)).not.toContain("wombat");
});

test("without AUTH_TOKEN it reads, and every control fails closed", async () => {
  await using web = await startWeb(offlineEnv(scratch()), { token: "" });
  expect(web.output).toContain("Read-only");
  expect(await web.api("GET", "/dreams")).toEqual({ status: 200, body: [] });
  for (const route of ["propose", "guided", "1/approve", "1/reject", "1/rollback"]) {
    expect((await web.api("POST", `/dreams/${route}`, {}, "anything")).status).toBe(503);
  }
});

test("it does not open to other machines without both tokens", async () => {
  const env = offlineEnv(scratch(), { HOST: "0.0.0.0", PORT: "0", AUTH_TOKEN: "person", MCP_TOKEN: "" });
  expect(await librarian(["web"], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Set MCP_TOKEN"),
  });
});

test("the preview of a brief is the real one, with the last conversation's line", async () => {
  const env = offlineEnv(scratch({ "tabs.md": "Use tabs." }), { LIBRARIAN_CONVERSATIONS: "true" });
  const cwd = scratch({ ".git/config": '[remote "origin"]\n\turl = git@example.com:red/api.git\n' });
  writeFiles(env.HOME, { ".claude/projects/api/one.jsonl": lines(claudeCode(cwd, "one").agent("The heron flies.")) });
  await librarian(["conversations", "search"], { env });
  await using web = await startWeb(env);
  const preview = async (project) => (await web.api("GET", `/brief?project=${project}`)).body.text;
  const text = await preview("red/api");
  expect(text).toContain("The last conversation here was in claude-code");
  expect((await librarian(["brief"], { env, cwd })).stdout).toBe(`${text}\n`);
  expect(await preview("blue/api")).not.toContain("The last conversation");
});

test("a --bundle that does not exist is refused, and not made", async () => {
  const missing = `${scratch()}/missing`;
  const refused = await librarian(["web", "--bundle", missing], { env: offlineEnv(scratch(), { PORT: "0" }) });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("Check --bundle") });
  expect(existsSync(missing)).toBe(false);
});
