import { expect, spyOn, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { eventually, repoRoot, scratch, snapshot } from "../../../../test/support/scratch.ts";
import { capabilitiesFrom, capabilitiesWith } from "../catalog.fixture.ts";
import { permissionFor, withoutValues } from "./policy.ts";
import { UpstreamProxy } from "./proxy.ts";
import { startUpstream } from "./server.fixture.ts";
import { describeUpstreams } from "./status.ts";
import { boundedResult } from "./tools.ts";
import { TIMING } from "./upstream.ts";

const NEVER = 1e9;
const at = (id) => `capabilities/local/${id}/mcp.json`;
const stdioServer = join(repoRoot, "packages/net/src/server.fixture.ts");

function proxyOf(capabilities, timing = {}) {
  const proxy = new UpstreamProxy(capabilities.catalog, capabilities.options, {
    ...TIMING,
    discoveryMs: NEVER,
    firstListMs: NEVER,
    graceMs: NEVER,
    ...timing,
  });
  return Object.assign(proxy, {
    names: async () => (await proxy.tools()).map(({ name }) => name),
    say: async (name, args = {}, waitMs = NEVER) => (await proxy.call(name, args, { waitMs }))?.content[0].text,
    [Symbol.asyncDispose]: () => proxy.close(),
  });
}

test("tools are listed under names that every client takes, and called by those or the dotted form", async () => {
  using upstream = startUpstream();
  const long = "x".repeat(60);
  upstream.tools.push("a.b", "a_b", long);
  await using proxy = proxyOf(capabilitiesWith({ [at("db")]: { type: "mcp-remote", url: upstream.url } }));
  const names = await proxy.names();
  expect(names.slice(0, 2)).toEqual(["db__echo", "db__slow"]);
  expect(new Set(names.filter((name) => /^[\w-]{1,48}$/.test(name))).size).toBe(5);
  const answers = [];
  for (const name of ["db__echo", "db.echo", ...names.slice(2), "db.a.b"])
    answers.push(await proxy.say(name, { text: "hi" }));
  expect(answers).toEqual(["1: hi", "2: hi", "3: a.b", "4: a_b", `5: ${long}`, "6: a.b"]);
  expect(await proxy.say("memory_query")).toBeUndefined();
  await expect(proxy.say("db__nope")).rejects.toThrow("Its tools: db__echo");
});

test("a variable reaches the server, but its value is never shown or stored", async () => {
  using upstream = startUpstream();
  const env = { DB_URL: upstream.url, DB_KEY: "plain words" };
  const capabilities = capabilitiesWith(
    { [at("db")]: { url: "env:DB_URL", headers: { "x-key": "env:DB_KEY" } } },
    { env },
  );
  await using proxy = proxyOf(capabilities);
  const shown = [await proxy.tools(), await proxy.say("db__echo", { text: upstream.url })];
  expect(shown[1]).toMatch(/^1: \[env:DB_URL\] \[(hidden|env:DB_KEY)\]$/);
  expect(await proxy.say("db__echo", { text: shown[1] })).toMatch(/^Error: nothing was sent.*DB_URL/);
  upstream.fault = 401;
  shown.push(
    await proxy.say("db__echo", { text: "hi" }),
    describeUpstreams(await proxy.status({ force: true }), TIMING),
  );
  expect(shown[2]).toStartWith("Error: the upstream server failed (unauthorized)");
  expect(shown[3]).toContain("- db: unavailable (unauthorized)\n  http; variables DB_URL, DB_KEY;");
  expect(JSON.stringify([shown, snapshot(capabilities.options.home)])).not.toMatch(/plain words|127\.0\.0\.1/);
});

test("what may not be contacted is not, and says why", async () => {
  using upstream = startUpstream();
  const { url } = upstream;
  const files = {
    [at("off")]: { url, enabled: false },
    [at("own")]: { url, headers: { a: "Bearer env:AUTH_TOKEN" } },
    [at("unset")]: { url, headers: { a: "env:MISSING" } },
    [at("wrong")]: { mcpServers: { a: { url }, b: { url } } },
  };
  await using proxy = proxyOf(capabilitiesWith(files, { env: { AUTH_TOKEN: "made-up-token" } }));
  expect(await proxy.names()).toEqual([]);
  expect((await proxy.status()).map(({ state }) => state)).toEqual(["disabled", "blocked", "unconfigured", "invalid"]);
  await expect(proxy.say("unset__echo")).rejects.toThrow("Set MISSING");
  expect(upstream.requests).toBe(0);
});

test("an import is contacted only while its review holds", async () => {
  using upstream = startUpstream();
  const { capabilities } = capabilitiesFrom({ "db/mcp.json": JSON.stringify({ url: upstream.url }) });
  await capabilities.sync({ apply: true });
  await using proxy = proxyOf(capabilities);
  expect(await proxy.names()).toEqual([]);
  await expect(proxy.say("pack-db__echo")).rejects.toThrow("librarian review pack-db");
  expect(upstream.requests).toBe(0);
  capabilities.review("pack-db");
  expect(await proxy.say("pack-db__echo", { text: "hi" })).toBe("1: hi");
  capabilities.write({ "capabilities/pack/db/upstream/extra.md": "New." });
  await expect(proxy.say("pack-db__echo", { text: "hi" })).rejects.toThrow("review-required");
  expect(await proxy.names()).toEqual([]);
});

test("a command runs only when the user wrote it, and ends with the proxy", async () => {
  const pidFile = join(scratch({ pids: "" }), "pids");
  const declaration = {
    command: process.execPath,
    args: [stdioServer, JSON.stringify({ tools: [{ name: "go" }], pidFile })],
  };
  const { capabilities } = capabilitiesFrom({ "db/mcp.json": JSON.stringify(declaration) });
  await capabilities.sync({ apply: true });
  capabilities.review("pack-db");
  const proxy = proxyOf(capabilities);
  expect(await proxy.status()).toMatchObject([{ state: "blocked", reason: expect.stringContaining("never run") }]);
  expect(readFileSync(pidFile, "utf8")).toBe("");

  capabilities.write({ "capabilities/pack/db/overrides/mcp.json": { mcpServers: { db: declaration } } });
  capabilities.review("pack-db");
  expect([await proxy.say("pack-db__go", { n: 1 }), await proxy.say("pack-db__go", { n: 2 })]).toEqual([
    '["go",{"n":1}]',
    '["go",{"n":2}]',
  ]);
  await proxy.close();
  const pids = readFileSync(pidFile, "utf8").trim().split("\n");
  expect(pids).toHaveLength(1);
  expect(() => process.kill(Number(pids[0]), 0)).toThrow();
});

test("a Librarian that is its own upstream does not loop", async () => {
  const tools = [{ name: "memory_search" }, { name: "self__memory_search" }];
  const files = {
    [at("self")]: { command: process.execPath, args: [stdioServer, JSON.stringify({ name: "librarian", tools })] },
  };
  await using proxy = proxyOf(capabilitiesWith(files));
  expect(await proxy.names()).toEqual(["self__memory_search"]);
  const capabilities = capabilitiesWith(files);
  const { connection } = permissionFor(capabilities.catalog.get("self"), {});
  expect(permissionFor(capabilities.catalog.get("self"), connection.env).state).toBe("disabled");
});

test("a list is cached across processes, kept when the server fails, and announced when it changes", async () => {
  using upstream = startUpstream();
  const capabilities = capabilitiesWith({ [at("db")]: { url: upstream.url } });
  await using first = proxyOf(capabilities, { cacheMs: NEVER });
  await using second = proxyOf(capabilities, { cacheMs: NEVER });
  await first.names();

  upstream.tools.push("later");
  expect([await first.names(), await second.names()]).toEqual(Array(2).fill(["db__echo", "db__slow"]));

  await using proxy = proxyOf(capabilities, { cacheMs: 0 });
  upstream.fault = 500;
  await proxy.names();
  let changes = 0;
  proxy.onToolsChanged(() => changes++);
  expect(await proxy.status()).toMatchObject([
    { state: "unavailable", cache: "stale", tools: ["db__echo", "db__slow"] },
  ]);
  expect(changes).toBe(0);
  upstream.fault = undefined;
  await proxy.names();
  await eventually(() => changes === 1);
  expect(await proxy.names()).toContain("db__later");
});

test("a server that never answers holds up neither the list nor another's calls, and times out", async () => {
  using alive = startUpstream();
  using dead = startUpstream();
  dead.fault = "hang";
  const capabilities = capabilitiesWith({ [at("alive")]: { url: alive.url }, [at("dead")]: { url: dead.url } });
  await using patient = proxyOf(capabilities, { graceMs: 10 });
  expect(await patient.names()).toEqual(["alive__echo", "alive__slow"]);
  expect(await patient.say("alive__echo", { text: "hi" })).toBe("1: hi");
  await patient.close();

  await using hasty = proxyOf(capabilities, { discoveryMs: 50 });
  expect((await hasty.status())[1]).toMatchObject({
    id: "dead",
    state: "unavailable",
    reason: "timeout",
    cache: "empty",
  });
  // Known to be dead, it is not waited for at all: this proxy would otherwise wait for ever.
  await using later = proxyOf(capabilities, { cacheMs: 0 });
  expect(await later.names()).toEqual(["alive__echo", "alive__slow"]);
});

test("a call that outlasts the wait goes on, and the same call takes its result", async () => {
  using upstream = startUpstream();
  await using proxy = proxyOf(capabilitiesWith({ [at("db")]: { url: upstream.url } }));
  expect(await proxy.say("db__slow", {}, 10)).toContain("still running");
  expect(await proxy.say("db__slow", {}, 10)).toContain("still running");
  upstream.release();
  expect([await proxy.say("db__slow"), await proxy.say("db__slow")]).toEqual(["1: done", "2: done"]);
});

test("the wait for a server that was never asked is spent once, not on every list", async () => {
  using dead = startUpstream();
  dead.fault = "hang";
  await using proxy = proxyOf(capabilitiesWith({ [at("dead")]: { url: dead.url } }));
  proxy.follow();
  const later = spyOn(performance, "now").mockReturnValue(performance.now() + NEVER);
  const names = proxy.names();
  later.mockRestore();
  expect(await names).toEqual([]);
});

test("a server that was down at first is announced once it is up, with no call from the client", async () => {
  using upstream = startUpstream();
  upstream.fault = 503;
  await using proxy = proxyOf(capabilitiesWith({ [at("db")]: { url: upstream.url } }), { cacheMs: 0 });
  expect(await proxy.names()).toEqual([]);
  let changes = 0;
  proxy.onToolsChanged(() => changes++);
  upstream.fault = undefined;
  proxy.follow();
  await eventually(() => changes === 1);
  expect(await proxy.names()).toContain("db__echo");
});

test("a value is struck from structured content and a link's name, but not from an image or a tool's name", () => {
  const hide = (sent) => withoutValues(sent, ["KEY"], { KEY: "madeup" });
  const image = { type: "image", mimeType: "image/png", data: "AAmadeup" };
  const content = [image, { type: "resource_link", uri: "x:y", name: "db?key=madeup" }];
  expect(boundedResult({ content, structuredContent: { data: "key=madeup", madeup: 1 } }, hide).content).toEqual([
    image,
    { ...content[1], name: "db?key=[env:KEY]" },
    { type: "text", text: '{"data":"key=[env:KEY]","[env:KEY]":1}' },
  ]);
  expect(hide([{ name: "madeup_query", inputSchema: {} }])[0].name).toBe("madeup_query");
});

test("mcp.json is not served unmasked under a linked name", () => {
  const capabilities = capabilitiesWith({ [at("db")]: { url: "env:DB_URL", headers: { key: "made-up-key" } } });
  symlinkSync("mcp.json", join(capabilities.root, "capabilities/local/db/.mcp.json"));
  expect(capabilities.catalog.get("db").files.map(({ path }) => path)).toEqual(["mcp.json"]);
});
