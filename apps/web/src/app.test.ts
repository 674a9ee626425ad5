import { describe, expect, test } from "bun:test";
import { Hono } from "hono";
import { createApp } from "./app.ts";
import { MAX_API_BYTES, MAX_MCP_BYTES } from "./body.ts";
import { listen } from "./listen.ts";

const LOCAL = { host: "127.0.0.1", authToken: "person", mcpToken: "agent" };
const OPEN = { ...LOCAL, host: "0.0.0.0" };
const echo = new Hono().all("*", async (c) => c.json({ length: (await c.req.text()).length }));
const appOf = (access) => createApp({ access, routes: [echo] });

/** The status of a request, which goes to the app in this process and to no socket. */
async function status(access, line, token, headers = {}, body = undefined) {
  const [method, url] = line.split(" ");
  const all = { ...headers, ...(token && { Authorization: `Bearer ${token}` }) };
  return (await appOf(access).request(url, { method, headers: all, body })).status;
}

describe("tokens", () => {
  test.each([
    [LOCAL, "GET /api/tree", undefined, 401],
    [LOCAL, "GET /api/bundle/export", "stale", 401],
    [LOCAL, "HEAD /api/tree", "agent", 401],
    [LOCAL, "GET /api/tree", "person", 200],
    [{ host: "localhost" }, "GET /api/tree", undefined, 200],
    [LOCAL, "POST /api/dreams/1/approve", undefined, 401],
    [LOCAL, "POST /api/dreams/1/approve", "agent", 401],
    [LOCAL, "POST /api/dreams/1/approve?token=person", undefined, 401],
    [LOCAL, "POST /%61pi/dreams/1/approve", undefined, 401],
    [LOCAL, "DELETE /api/anything", undefined, 401],
    [LOCAL, "POST /api/dreams/1/approve", "person", 200],
    [{ host: "::1" }, "POST /api/dreams/1/approve", "undefined", 503],
    [{ host: "localhost" }, "POST /mcp", undefined, 200],
    [{ host: "localhost", authToken: "person" }, "POST /mcp", undefined, 503],
    [LOCAL, "POST /mcp", undefined, 401],
    [LOCAL, "POST /mcp", "person", 401],
    [LOCAL, "GET /sse", undefined, 401],
    [LOCAL, "POST /messages", undefined, 401],
    [LOCAL, "POST /message", undefined, 401],
    [LOCAL, "GET /health/catalog", undefined, 401],
    [LOCAL, "POST /mcp", "agent", 200],
    [OPEN, "GET /api/tree", undefined, 401],
    [OPEN, "GET /api/tree", "agent", 401],
    [OPEN, "GET /api/tree", "person", 200],
    [OPEN, "GET /health", undefined, 200],
    [{ ...LOCAL, allowedHosts: ["memory.test"] }, "GET /api/tree", undefined, 401],
  ])("%j: %s with %p is %i", async (access, line, token, expected) => {
    expect(await status(access, line, token)).toBe(expected);
  });

  test.each([
    [{ host: "0.0.0.0" }, "Set AUTH_TOKEN and MCP_TOKEN"],
    [{ host: "::", authToken: "a" }, "Set MCP_TOKEN"],
    [{ host: "127.example.test", mcpToken: "a" }, "Set AUTH_TOKEN"],
    [{ host: "127.0.0.1", allowedHosts: ["memory.test"] }, "LIBRARIAN_ALLOWED_HOSTS"],
    [{ ...LOCAL, mcpToken: "person" }, "are the same"],
    [{ ...LOCAL, authToken: "two words" }, "no spaces"],
  ])("%j does not start", (access, message) => expect(() => appOf(access)).toThrow(message));
});

describe("Host and Origin", () => {
  const PROXIED = { ...LOCAL, allowedHosts: ["memory.test"] };
  test.each([
    [LOCAL, "http://localhost:3800", {}, 200],
    [LOCAL, "http://[::1]:9000", { Origin: "http://[::1]:9000" }, 200],
    [LOCAL, "http://other.test:3800", {}, 403],
    [LOCAL, "http://localhost.other.test", {}, 403],
    [LOCAL, "http://192.0.2.1:3800", {}, 403],
    [LOCAL, "http://localhost:3800", { Origin: "http://other.test" }, 403],
    [LOCAL, "http://localhost:3800", { Origin: "http://localhost:5173" }, 403],
    [LOCAL, "http://localhost:3800", { Origin: "null" }, 403],
    [OPEN, "http://192.0.2.1:3800", { Origin: "http://192.0.2.1:3800" }, 200],
    [OPEN, "http://other.test:3800", {}, 403],
    [PROXIED, "http://memory.test", { Origin: "https://memory.test" }, 200],
    [PROXIED, "http://127.0.0.1:3800", { Origin: "https://memory.test" }, 200],
  ])("%j at %s with %j is %i", async (access, base, headers, expected) => {
    expect(await status(access, `POST ${base}/api/x`, "person", headers)).toBe(expected);
    expect(await status(access, `POST ${base}/mcp`, "agent", headers)).toBe(expected);
  });

  test("another site may link to a page, but not load from the API", async () => {
    const headers = { "Sec-Fetch-Site": "cross-site" };
    expect(await status(LOCAL, "GET /dreams", undefined, headers)).toBe(200);
    expect(await status(LOCAL, "GET /api/bundle/export", undefined, headers)).toBe(403);
  });
});

test("bodies are capped, with or without a declared length", async () => {
  const stream = (size) => new Blob([new Uint8Array(size)]).stream();
  expect(await status(LOCAL, "POST /mcp", "agent", {}, stream(MAX_MCP_BYTES))).toBe(200);
  expect(await status(LOCAL, "POST /mcp", "agent", {}, stream(MAX_MCP_BYTES + 1))).toBe(413);
  expect(await status(LOCAL, "POST /api/chat", "person", { "Content-Length": `${MAX_API_BYTES + 1}` }, "x")).toBe(413);
});

test("a busy port is named, and stopping cuts a stream that would never end", async () => {
  const endless = new Hono().get("/endless", (c) => c.body(new ReadableStream({ start: (to) => to.enqueue("x") })));
  const { url, stop } = listen(createApp({ access: LOCAL, routes: [endless] }), "127.0.0.1", 0);
  const port = Number(new URL(url).port);
  expect(() => listen(appOf(LOCAL), "127.0.0.1", port)).toThrow(`Port ${port} on 127.0.0.1 is in use`);
  const body = (await fetch(`${url}/endless`)).text().catch(() => "cut");
  await stop();
  expect(await body).toBe("cut");
});
