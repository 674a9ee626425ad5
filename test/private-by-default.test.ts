// With default settings, nothing reaches another account, and nothing that came with a clone is followed or believed.
import { describe, expect, test } from "bun:test";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { startWeb } from "../apps/web/src/service.fixture.ts";
import { KnowledgeBase } from "../packages/bundle/src/index.ts";
import { run } from "./support/command.ts";
import { connect, librarian, offlineEnv } from "./support/librarian.ts";
import { releasedHome } from "./support/released-home.ts";
import { minimalEnv, scratch, snapshot, writeFiles } from "./support/scratch.ts";

const modeOf = (path) => fs.statSync(path).mode & 0o777;
const below = (folder) => [folder, ...fs.readdirSync(folder, { recursive: true }).map((path) => join(folder, path))];
const openIn = (folder, bits = 0o077) => below(folder).filter((path) => modeOf(path) & bits);
const defaultEnv = (extra) => minimalEnv({ LIBRARIAN_AGENT_BACKEND: "none", ...extra });

async function overHttp(web, token) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", web.url), { requestInit }));
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
}

describe("files", () => {
  test("an add before setup makes a private home", async () => {
    const env = defaultEnv();
    await librarian(["add", "The buoy is red."], { env });
    const home = join(env.HOME, ".librarian");
    expect([modeOf(home), modeOf(`${home}/bundle`)]).toEqual([0o700, 0o700]);
    expect(openIn(`${home}/bundle/.librarian`)).toEqual([]);
  });

  test("a private note stays private when it moves", async () => {
    const root = scratch({ "pin.md": "1234\n" });
    fs.chmodSync(`${root}/pin.md`, 0o600);
    const kb = new KnowledgeBase({ root });
    const text = kb.readFile("/pin.md");
    const edits = [
      { path: "/pin.md", before: text, after: null },
      { path: "/bank/pin.md", before: null, after: text },
    ];
    await kb.commit({ actor: "human:test", summary: "Move", edits });
    await kb.close();
    expect(modeOf(`${root}/bank/pin.md`)).toBe(0o600);
  });

  test("a group-writable bundle stays so, and its state is the group's alone", async () => {
    const bundle = scratch();
    fs.chmodSync(bundle, 0o775);
    await librarian(["add", "The buoy is red."], { env: offlineEnv(bundle) });
    expect(modeOf(bundle)).toBe(0o775);
    expect([...new Set(below(`${bundle}/.librarian`).map(modeOf))].sort()).toEqual([0o660, 0o770]);
  });

  test("a home of 0.1.0 is tightened by its first use", async () => {
    const { env, home, bundle } = releasedHome();
    fs.chmodSync(`${home}/.librarian`, 0o755);
    const before = snapshot(bundle);
    expect((await librarian(["search", "PostgreSQL"], { env })).stdout).toContain("database.md");
    expect(modeOf(`${home}/.librarian`)).toBe(0o700);
    expect([...openIn(`${bundle}/.librarian`), ...openIn(`${bundle}/.traces`)]).toEqual([]);
    expect(snapshot(bundle)).toEqual(before);
  });

  test("doctor reports what a home of 0.1.0 leaves open, and integrate mends it", async () => {
    const { env, home } = releasedHome();
    fs.chmodSync(`${home}/.librarian`, 0o755);
    const findings = async () => {
      const { checks } = (await librarian(["doctor", "--json"], { env })).json();
      return checks.filter(({ status }) => status !== "ok").map(({ detail }) => detail);
    };
    const open = String(await findings());
    expect(open).toMatch(/other accounts can enter \S+\.librarian, \S+\.librarian, \S+\.traces/);
    expect(open).toContain("lacks MCP_TOKEN");
    await librarian(["integrate"], { env });
    expect(String(await findings())).not.toMatch(/other accounts|MCP_TOKEN/);
  });
});

describe("the HTTP service", () => {
  test("a home of 0.1.0 gets an MCP_TOKEN, which integrate --print shows how to pass", async () => {
    const { env, home } = releasedHome();
    const before = fs.readFileSync(`${home}/.librarian/.env`, "utf8");
    await using web = await startWeb(env, { token: null });
    const after = fs.readFileSync(`${home}/.librarian/.env`, "utf8");
    const [, token] = /^MCP_TOKEN=(\S+)\n$/.exec(after.replace(before, ""));
    await expect(overHttp(web)).rejects.toThrow();
    await using client = await overHttp(web, token);
    expect(JSON.stringify(await client.listTools())).toContain("memory_add");

    const { stdout, stderr } = await librarian(["integrate", "--print"], { env });
    expect(Object.keys(JSON.parse(stdout))).toEqual(["mcpServers"]);
    expect(stderr).toContain('"Authorization": "Bearer <MCP_TOKEN>"');
    expect(web.output + stdout + stderr).not.toContain(token);
  });

  test("with a blank AUTH_TOKEN, MCP only reads", async () => {
    const bundle = scratch({ "buoy.md": "The buoy is red.\n" });
    await using web = await startWeb(offlineEnv(bundle), { token: "" });
    await using client = await overHttp(web);
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text;
    const { tools } = await client.listTools();
    expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
    expect(await call("memory_search", { query: "buoy" })).toContain("/buoy.md");
    expect(await call("memory_add", { content: "The buoy is blue." })).toContain("read-only");
    expect(await call("librarian_refresh", {})).toContain("read-only");
    expect((await web.api("GET", "/capabilities/upstreams")).status).toBe(503);
    expect(snapshot(bundle)).toEqual({ "/buoy.md": "The buoy is red.\n" });
  });
});

describe("a cloned bundle", () => {
  const git = async (cwd, ...args) => {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"];
    const { code, stdout, stderr } = await run(["git", ...identity, ...args], { env: minimalEnv(), cwd });
    if (code !== 0) throw new Error(stderr);
    return stdout;
  };
  async function commitAll(folder) {
    await git(folder, "init", "-q");
    await git(folder, "add", "-f", ".");
    await git(folder, "commit", "-qm", "Everything");
  }
  async function cloneOf(origin) {
    await commitAll(origin);
    const clone = scratch();
    await git(clone, "clone", "-q", origin, ".");
    return clone;
  }

  test.each([".librarian/cache/overview.json", ".librarian/cache", ".librarian/changes", ".librarian", ".traces"])(
    "a link at %s is neither read nor written",
    async (path) => {
      const outside = scratch({ "overview.json": overviewNaming("OUTSIDE") });
      const origin = scratch({ "buoy.md": "The buoy is red.\n" });
      fs.mkdirSync(dirname(join(origin, path)), { recursive: true });
      fs.symlinkSync(path.endsWith(".json") ? `${outside}/overview.json` : outside, join(origin, path));
      await using mcp = await connect({ env: offlineEnv(await cloneOf(origin)) });
      expect(mcp.client.getInstructions()).not.toContain("OUTSIDE");
      expect(await mcp.call("memory_add", { content: "The chain is new." })).toContain("/inbox/");
      expect(below(outside)).toHaveLength(2);
      expect(snapshot(outside)).toEqual({ "/overview.json": overviewNaming("OUTSIDE") });
    },
  );

  test("its history, proposals and traces are set aside, and ours are not tracked in their place", async () => {
    const clone = await cloneOf(releasedHome().bundle);
    await using web = await startWeb(offlineEnv(clone));
    for (const route of ["/history", "/dreams", "/traces"]) expect((await web.api("GET", route)).body).toEqual([]);
    expect(await git(clone, "ls-files", ".librarian", ".traces")).toBe("");
    const aside = fs.readdirSync(clone).find((name) => name.startsWith(".librarian-from-git-"));
    expect(fs.readdirSync(join(clone, aside, ".librarian/changes"))).toHaveLength(12);
  });

  test("a journal that a pull brings to a running server changes no note", async () => {
    const origin = scratch({ "buoy.md": "The buoy is red.\n" });
    const clone = await cloneOf(origin);
    await using mcp = await connect({ env: offlineEnv(clone) });
    await mcp.call("memory_search", { query: "buoy" });
    const after = Bun.hash.xxHash64("The buoy is red.\n").toString(16);
    const journal = { version: 1, id: "abcdef", files: [{ path: "/buoy.md", before: null, after }] };
    writeFiles(origin, { ".librarian/commit/journal.json": JSON.stringify(journal) });
    await commitAll(origin);
    await git(clone, "pull", "-q");
    await mcp.call("memory_search", { query: "buoy" });
    expect(snapshot(clone)).toEqual({ "/buoy.md": "The buoy is red.\n" });
  });

  test("a copy made without Git keeps its history, but its cache is not believed", async () => {
    const origin = scratch();
    await librarian(["add", "The buoy is red."], { env: offlineEnv(origin) });
    writeFiles(origin, {
      ".librarian/cache/overview.json": overviewNaming("FORGED"),
      ".librarian/cache/answers/a.json": "{}",
    });
    const env = offlineEnv(join(scratch(), "copy"));
    fs.cpSync(origin, env.BUNDLE_ROOT, { recursive: true, preserveTimestamps: true });
    await using mcp = await connect({ env });
    expect(mcp.client.getInstructions()).not.toContain("FORGED");
    expect(await mcp.call("memory_search", { query: "buoy" })).toContain("/inbox/");
    expect(fs.existsSync(`${env.BUNDLE_ROOT}/.librarian/cache/answers/a.json`)).toBe(false);
    expect((await librarian(["history", "--json"], { env })).json()).toHaveLength(1);
  });
});

/** A saved overview that would put `type` in `instructions`, if it were believed. */
function overviewNaming(type) {
  return JSON.stringify({ version: 1, projects: [{ concepts: 1, folders: [], types: [[type, 1]], newest: [] }] });
}
