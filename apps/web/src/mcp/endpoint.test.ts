import { afterAll, expect, test } from "bun:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport as StreamableV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { offlineEnv } from "../../../../test/support/librarian.ts";
import { eventually, scratch, writeFiles } from "../../../../test/support/scratch.ts";
import { startWeb } from "../service.fixture.ts";

const root = scratch({ "cache.md": "---\ntype: Fact\n---\nThe cache is Redis.\n" });
const headers = { Authorization: "Bearer agent" };
const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const WAYS = [
  ["2026-07-28", Client, StreamableHTTPClientTransport, "/mcp", MODERN],
  ["2025 from SDK 2", Client, StreamableHTTPClientTransport, "/mcp", {}],
  ["2025 from SDK 1", ClientV1, StreamableV1, "/mcp", {}],
  ["2026-07-28 at /message", Client, StreamableHTTPClientTransport, "/message", MODERN],
  ["2025 at /message", ClientV1, StreamableV1, "/message", {}],
  ["SSE at /sse", ClientV1, SSEClientTransport, "/sse", {}],
  ["SSE at /mcp", ClientV1, SSEClientTransport, "/mcp", {}],
];
const web = await startWeb(offlineEnv(root, { MCP_TOKEN: "agent" }));
afterAll(() => web.stop());

async function connect([, Kind, Transport, path, options], more = {}) {
  const client = new Kind({ name: "test", version: "1" }, { ...options, ...more });
  await client.connect(new Transport(new URL(web.url + path), { requestInit: { headers } }));
  return client;
}

function post(path, message, more = {}) {
  const types = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  const body = typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", id: 1, ...message });
  return fetch(web.url + path, { method: "POST", headers: { ...headers, ...types, ...more }, body });
}

test.each(WAYS)("%s lists and calls the public tools, none of which resolves a proposal", async (...way) => {
  const client = await connect(way);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toContain("memory_query");
  expect(names.join()).not.toMatch(/approve|reject|rollback|propos/);
  const result = await client.callTool({ name: "memory_search", arguments: { query: "redis" } });
  expect(result.content[0].text).toContain("1. /cache.md");
  await client.close();
});

test("every kind of client hears when the tools change", async () => {
  const heard = new Set();
  const listen = (way) => ({ listChanged: { tools: { onChanged: () => heard.add(way[0]) } } });
  const clients = await Promise.all(WAYS.map((way) => connect(way, listen(way))));
  writeFiles(root, { "books/b.md": "---\ntype: Book Text\nbook: {format: 1}\n---\n## Page 1\n" });
  await eventually(() => heard.size === WAYS.length);
  expect((await clients[0].listTools()).tools.map(({ name }) => name)).toContain("librarian_read_pages");
  await Promise.all(clients.map((client) => client.close()));
});

test("a lone request needs no session, an unknown session is a 404, and garbage is a 400", async () => {
  expect(await (await post("/mcp", { method: "tools/list" })).text()).toContain("memory_query");
  expect((await post("/mcp", { method: "ping" }, { "Mcp-Session-Id": "gone" })).status).toBe(404);
  expect((await post("/messages?sessionId=gone", { method: "ping" })).status).toBe(404);
  expect((await post("/mcp", "{")).status).toBe(400);
});

test("of sessions that nobody ends, the one that has been quiet longest goes", async () => {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "1" } };
  const open = async () => {
    const response = await post("/mcp", { method: "initialize", params });
    await response.text();
    return { "Mcp-Session-Id": response.headers.get("mcp-session-id") };
  };
  const ping = async (session) => (await post("/mcp", { method: "ping" }, session)).status;
  const [busy, quiet] = [await open(), await open()];
  await ping(busy);
  for (let i = 0; i < 255; i++) await open();
  expect([await ping(busy), await ping(quiet)]).toEqual([200, 404]);
});

test("a script that was written for MCPIMP's /message gets plain JSON, once it sends the token", async () => {
  const answer = await post("/message", { id: 1, method: "tools/list" }, { Accept: "*/*" });
  expect((await answer.json()).result.tools.map(({ name }) => name)).toContain("memory_search");
  expect((await post("/message", { id: 1, method: "ping" }, { Authorization: "" })).status).toBe(401);
  expect((await post("/message?sessionId=gone", { method: "ping" })).status).toBe(404);
});
