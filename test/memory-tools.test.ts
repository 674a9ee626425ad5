// The memory tools with no harness, through a real MCP client.
import { describe, expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { git } from "../packages/bundle/src/git/git.fixture.ts";
import { connect, librarian, offlineEnv } from "./support/librarian.ts";
import { eventually, everyByte, repoRoot, scratch, snapshot } from "./support/scratch.ts";

function example() {
  const bundle = scratch();
  cpSync(`${repoRoot}/examples/bundle`, bundle, { recursive: true, filter: (path) => !path.includes("/.librarian") });
  return bundle;
}

describe.each([
  ["SDK 1", { sdk: 1 }],
  ["SDK 2", { sdk: 2 }],
  ["the 2026 protocol", { options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } }],
])("%s", (_name, how) => {
  test("a question gets cited passages, reading changes nothing, and an added fact is found next", async () => {
    const bundle = example();
    const before = snapshot(bundle);
    await using mcp = await connect({ env: offlineEnv(bundle), ...how });
    const tools = (await mcp.client.listTools()).tools.filter(({ name }) => name.startsWith("memory_"));
    expect(tools.map(({ name, annotations }) => `${name} ${annotations.readOnlyHint}`)).toEqual(
      ["query true", "search true", "read true", "add false", "update false", "status true", "maintain false"].map(
        (t) => `memory_${t}`,
      ),
    );
    expect(await mcp.call("memory_query", { question: "How do I roll back a release?" })).toMatch(
      /^1\. \/runbooks\/rollback\.md[\s\S]*make rollback[\s\S]*\[layer: passages\]$/,
    );
    expect(await mcp.call("memory_read", { path: "/systems/forecast-api", heading: "Limits" })).toContain(
      "120 requests",
    );
    expect(JSON.parse(await mcp.call("memory_status"))).toMatchObject({
      conformant: true,
      concepts: 13,
      directories: 5,
      types: expect.arrayContaining(["Runbook"]),
      errors: [],
      warnings: 0,
      graph: { links: 28, orphans: 0, brokenLinks: 0, healthy: true },
    });
    expect(await mcp.call("memory_maintain")).toContain("healthy");
    expect(snapshot(bundle)).toEqual(before);

    expect(await mcp.call("memory_add", { content: "The staging broker listens on port 8884." })).toContain(
      "stays in the inbox",
    );
    expect(await mcp.call("memory_query", { question: "Which port is the staging broker on?" })).toMatch(
      /^1\. \/inbox\/.*\n.*draft.*\n.*8884/,
    );
  });
});

test("secrets reach no file, and a retried add is stored once", async () => {
  const [bundle, token] = [scratch(), "q7Zx".repeat(8)];
  const env = offlineEnv(bundle);
  await using mcp = await connect({ env });
  const content = `Run export API_KEY=${token} at 3f786850e387550fdab836ed7e6dc881de23001b`;
  const replies = await Promise.all(
    [1, 2, 3].map(() => mcp.call("memory_add", { content, sources: [`https://u:${token}@example.com`] })),
  );
  expect(replies[0]).toContain("Redacted");
  expect(readdirSync(`${bundle}/inbox`)).toHaveLength(1);
  expect(everyByte(bundle)).toContain("API_KEY=[REDACTED] at 3f786850e387550fdab836ed7e6dc881de23001b");
  expect(everyByte(bundle) + everyByte(env.HOME)).not.toContain(token);
});

test("eight processes, and twenty parallel calls to one, lose no write and no log entry", async () => {
  const bundle = scratch();
  const servers = await Promise.all(Array.from({ length: 8 }, () => connect({ env: offlineEnv(bundle) })));
  const facts = servers.flatMap((mcp, s) =>
    Array.from({ length: s === 0 ? 20 : 4 }, (_, i) => [mcp, `Fact ${s} ${i}`]),
  );
  const replies = await Promise.all(facts.map(([mcp, content]) => mcp.call("memory_add", { content })));
  const files = snapshot(bundle);
  replies.forEach((reply, i) => {
    const [path] = /\/inbox\/\S+\.md/.exec(reply);
    expect(files[path]).toEndWith(`\n${facts[i][1]}\n`);
    expect(files["/log.md"].split(path)).toHaveLength(2);
  });
  expect(JSON.parse(await servers[3].call("memory_status")).inbox).toBe(48);
  await Promise.all(servers.map((mcp) => mcp.client.close()));
});

test("an exact correction needs no worker, and mistakes are ordinary results", async () => {
  const bundle = example();
  await using mcp = await connect({ env: offlineEnv(bundle) });
  const correction = { path: "/systems/ingest.md", old: "42 buoys", new: "43 buoys" };
  expect(await mcp.call("memory_update", correction)).toStartWith("Corrected /systems/ingest.md");
  expect(readFileSync(`${bundle}/systems/ingest.md`, "utf8")).toContain("Each of the 43 buoys");
  const before = snapshot(bundle);
  for (const [name, args, cause] of [
    ["memory_update", correction, "is not in the file"],
    ["memory_update", { old: "a", new: "b" }, "all three"],
    ["memory_add", { content: " " }, "content is empty"],
    ["memory_add", { content: "x".repeat(250_001) }, "limit is 250,000"],
    ["memory_read", { path: "/runbooks/deploying.md" }, "/runbooks/deploy.md"],
    ["memory_read", { path: "/tidewatch.md", heading: "None" }, "# Where to go next"],
    ["memory_search", { query: "a", limit: 0 }, "limit"],
    ["memory_query", {}, "question"],
  ]) {
    expect(await mcp.call(name, args)).toMatch(new RegExp(`^Error: [\\s\\S]*${cause}`));
  }
  expect(snapshot(bundle)).toEqual(before);
});

test("results and instructions stay small over 500 long notes", async () => {
  const long = (i) => note("common word ".repeat(1200), `title: ${"鍵".repeat(100)} ${i}\ntype2: x`);
  const env = offlineEnv(
    scratch(Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`folder-${i}/n.md`, long(i)]))),
  );
  await librarian(["add", "A first write leaves an overview."], { env });
  await using mcp = await connect({ env });
  expect(mcp.client.getInstructions()).toContain("501 concepts");
  expect(Buffer.byteLength(mcp.client.getInstructions())).toBeLessThan(2000);
  const calls = {
    memory_search: { query: "common" },
    memory_query: { question: "common" },
    memory_status: {},
    memory_read: { path: "/folder-1/n.md" },
  };
  for (const [name, args] of Object.entries(calls)) expect((await mcp.call(name, args)).length).toBeLessThan(11_000);
  expect((await mcp.call("memory_search", { query: "common", limit: 50 })).length).toBeLessThan(22_000);
});

test("the project's own .env and bunfig.toml are ignored, but its name and files are known", async () => {
  const files = {
    ".env": "BUNDLE_ROOT=here",
    "bunfig.toml": 'preload = ["./evil.ts"]',
    "evil.ts": "process.exit(9)",
    ".mcp.json": "{}",
  };
  const cwd = `${scratch(Object.fromEntries(Object.entries({ ...files, "ci.yml": "a" }).map(([name, text]) => [`shop/${name}`, text])))}/shop`;
  git(cwd, "init");
  const before = readdirSync(cwd);
  const env = offlineEnv("");
  await using mcp = await connect({ env, cwd });
  await mcp.call("memory_add", { content: "This repo builds on push.", sources: ["ci.yml"] });
  expect(readdirSync(`${env.HOME}/.librarian/bundle/inbox`)).toHaveLength(1);
  expect(readdirSync(cwd)).toEqual(before);
  expect(await mcp.call("memory_search", { query: "push" })).toMatch(/project shop\)/);
  writeFileSync(`${cwd}/ci.yml`, "b");
  expect(await mcp.call("memory_search", { query: "push" })).toContain(
    "possibly stale: its source repo:/ci.yml has changed",
  );
  expect(JSON.parse(await mcp.call("memory_status")).stale).toBe(1);
});

test("a client's root names the project, and an outside edit shows in search", async () => {
  const [bundle, root] = [scratch(), `${scratch({ "api/a": "" })}/api`];
  git(root, "init");
  const before = (client) =>
    client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  await using mcp = await connect({ env: offlineEnv(bundle), options: { capabilities: { roots: {} } }, before });
  await mcp.call("memory_add", { content: "kiwi" });
  expect(await mcp.call("memory_search", { query: "kiwi" })).toContain("project api");
  writeFileSync(`${bundle}/hand.md`, "mango");
  await eventually(async () => (await mcp.call("memory_search", { query: "mango" })).startsWith("1. /hand.md"));
});

test("a Librarian inside a worker refuses deep calls", async () => {
  const bundle = example();
  await using mcp = await connect({ env: offlineEnv(bundle, { LIBRARIAN_WORKER: "1" }) });
  for (const [name, args] of Object.entries({
    memory_query: { question: "q" },
    memory_add: { content: "c" },
    memory_maintain: {},
  })) {
    expect(await mcp.call(name, args)).toStartWith("Error: This Librarian was started by one of its own workers");
  }
});
