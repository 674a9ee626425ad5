import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { commandLine, connect, librarian, offlineEnv } from "./support/librarian.ts";
import { scratch, snapshot } from "./support/scratch.ts";

const NOTES = { "a.md": "---\ntype: Fact\ntags: [a]\n---\napple 404", "b.md": "---\ntype: Fact\n---\napple" };
const ALL = { LIBRARIAN_TOOLSETS: "memory,playbooks,books,capabilities" };

test("every text and list argument of every tool is refused past its limit, and nothing is written", async () => {
  const bundle = scratch(NOTES);
  await using mcp = await connect({ env: offlineEnv(bundle, ALL) });
  const before = snapshot(bundle);
  const long = "word ".repeat(50_001);
  for (const { name, inputSchema } of (await mcp.client.listTools()).tools) {
    for (const [argument, { type }] of Object.entries(inputSchema.properties ?? {})) {
      const value = { string: long, array: [long], object: { long } }[type];
      if (!value) continue;
      expect(await mcp.call(name, { [argument]: value })).toStartWith(`Error: ${argument} has 250,005 characters`);
    }
  }
  const url = `https://example.com/${"a".repeat(5000)}`;
  expect(await mcp.call("memory_add", { content: "x", sources: [url] })).toContain("the limit is 4,096");
  expect(await mcp.call("memory_search", { query: "x", tags: Array(501).fill("a") })).toContain("the limit is 500");
  expect(snapshot(bundle)).toEqual(before);
  await mcp.call("memory_add", { content: "x", sources: [url.slice(0, 4096)] });
  expect(Object.values(snapshot(bundle)).join()).toContain(url.slice(0, 4096));
});

test("numbers and lists that a client sends as text are taken, and other text is still refused", async () => {
  await using mcp = await connect({ env: offlineEnv(scratch(NOTES)) });
  const search = (args) => mcp.call("memory_search", { query: "apple", ...args });
  expect(await search({ limit: "1", tags: '["a"]' })).toBe(await search({ limit: 1, tags: ["a"] }));
  expect(await search({ query: 404 })).toContain("/a.md");
  expect(await search({ limit: "three" })).toStartWith("Error: limit:");
  expect(await search({ tags: JSON.stringify(Array(501).fill("a")) })).toContain("the limit is 500");
});

test.each([1, 2])("SDK %d is told that a message is over 10 MiB, and the server goes on", async (sdk) => {
  await using mcp = await connect({ env: offlineEnv(scratch(NOTES)), sdk });
  await expect(mcp.call("memory_add", { content: '"id":7}'.repeat(2_000_000) })).rejects.toThrow("limit of 10 MiB");
  expect(await mcp.call("memory_search", { query: "404" })).toContain("/a.md");
});

test("a batch is answered as one, and a line that is not JSON with an error", async () => {
  const server = Bun.spawn(commandLine(["mcp"]), { env: offlineEnv(scratch(NOTES)), stdin: "pipe" });
  const reader = server.stdout.pipeThrough(new TextDecoderStream()).getReader();
  async function ask(line) {
    server.stdin.write(`${typeof line === "string" ? line : JSON.stringify(line)}\r\n`);
    let text = "";
    while (!text.endsWith("\n")) text += (await reader.read()).value;
    return JSON.parse(text);
  }
  const message = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
  const clientInfo = { name: "old", version: "1" };
  await ask(message(0, "initialize", { protocolVersion: "2025-03-26", capabilities: {}, clientInfo }));
  const search = (id) => message(id, "tools/call", { name: "memory_search", arguments: { query: "404" } });
  const cancel = message(undefined, "notifications/cancelled", { requestId: 3 });
  const answers = await ask([message(1, "ping"), search(2), search(3), cancel, "nonsense"]);
  expect(answers.map(({ id }) => id)).toEqual([null, 1, 2]);
  expect(answers[2].result.content[0].text).toContain("/a.md");
  expect((await ask("{oops")).error.code).toBe(-32700);
  server.stdin.end();
  expect(await server.exited).toBe(0);
});

test("requests are answered although the input ends straight after them", async () => {
  const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "script", version: "1" } };
  const lines = [["initialize", hello], ["tools/list"], ["ping"]].map(
    ([method, params], id) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`,
  );
  const { stdout, code } = await librarian(["mcp"], { env: offlineEnv(scratch(NOTES)), stdin: lines.join("") });
  const answers = stdout.trim().split("\n").map(JSON.parse);
  expect(answers.flatMap(({ id, result }) => (result ? id : [])).sort()).toEqual([0, 1, 2]);
  expect(code).toBe(0);
});

test("a command refuses an option or standard input past its limit", async () => {
  const env = offlineEnv(scratch(NOTES));
  expect((await librarian(["search", "a", "--type", "t".repeat(5000)], { env })).stderr).toContain("limit is 4,096");
  const piped = await librarian(["add", "-"], { env, stdin: "word ".repeat(500_000) });
  expect(piped).toMatchObject({ code: 1, stderr: expect.stringContaining("250,000") });
});

test("the server starts with a PORT that only the web service would use", async () => {
  const env = offlineEnv(scratch(NOTES), { PORT: ":8080" });
  await using mcp = await connect({ env });
  expect(await mcp.call("memory_search", { query: "404" })).toContain("/a.md");
  expect((await librarian(["web"], { env })).stderr).toContain("PORT must be a whole number");
});

test("the server refuses a mistyped --bundle, and creates nothing", async () => {
  const cwd = scratch();
  const mistyped = await librarian(["mcp", "--bundle", "memroy"], { env: offlineEnv(scratch()), cwd });
  expect(mistyped).toMatchObject({ code: 1, stderr: expect.stringContaining("There is no folder") });
  expect(existsSync(`${cwd}/memroy`)).toBe(false);
});
