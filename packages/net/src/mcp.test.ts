import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler, McpServer as ModernServer } from "@modelcontextprotocol/server";
import { eventually, minimalEnv, scratch } from "../../../test/support/scratch.ts";
import { listTools, RemoteServer } from "./mcp.ts";

const options = { timeoutMs: 60_000, environment: minimalEnv({ AUTH_TOKEN: "ours-alone" }) };
const tool = (name) => ({ name, inputSchema: { type: "object" } });
const names = (listing) => listing.tools.map((listed) => listed.name);
const failureOf = (promise) => promise.then(() => expect.unreachable()).catch((error) => error);
const fixture = (behaviour, args = [], env = {}) => ({
  transport: "stdio",
  command: process.execPath,
  args: [join(import.meta.dir, "server.fixture.ts"), JSON.stringify(behaviour), ...args],
  env,
});
const pidsIn = (file) => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
const isRunning = (pid) => /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", pid]).stdout.toString().trim());
const allGone = (file) => eventually(() => !pidsIn(file).some(isRunning));

describe.concurrent("a stdio server", () => {
  test("is listed across pages, past a banner and an odd tool", async () => {
    const tools = [tool("a"), { name: "b", description: null }, { nameless: true }, tool("c"), tool("a")];
    const listing = await listTools(fixture({ tools, pageSize: 2, fault: "banner", instructions: "Hi" }), options);
    expect(names(listing)).toEqual(["a", "b", "c"]);
    expect(listing).toMatchObject({ server: { name: "fixture" }, instructions: "Hi" });
  });

  test("stays connected across calls, and past one that times out, until it exits", async () => {
    const pidFile = join(scratch(), "pids");
    const server = new RemoteServer(fixture({ pidFile }), options.environment);
    const add = async () => (await server.callTool({ name: "add", arguments: { a: 1 } }, options)).content[0].text;
    expect(await add()).toBe('["add",{"a":1}]');
    expect((await failureOf(server.callTool({ name: "stall" }, { timeoutMs: 20 }))).failure).toBe("timeout");
    expect(await add()).toBe('["add",{"a":1}]');
    expect(pidsIn(pidFile)).toHaveLength(1);
    expect((await failureOf(server.callTool({ name: "exit" }, options))).failure).toBe("exited");
    expect(server.usable).toBe(false);
    await server.close();
  });

  test("may have no tools", async () => {
    expect(names(await listTools(fixture({ fault: "no-tools" }), options))).toEqual([]);
  });

  test.each([
    ["flood", "flood"],
    ["endless-line", "flood"],
    ["loop", "protocol"],
  ])("with the fault %s is given up and ended", async (fault, failure) => {
    const pidFile = join(scratch(), "pids");
    expect((await failureOf(listTools(fixture({ fault, pidFile }), options))).failure).toBe(failure);
    expect(pidsIn(pidFile).map(isRunning)).toEqual([false]);
  });

  test("that hangs times out", async () => {
    const error = await failureOf(listTools(fixture({ fault: "hang" }), { ...options, timeoutMs: 200 }));
    expect(error).toMatchObject({ failure: "timeout", message: "no answer within 0.2 s" });
  });

  test("leaves no grandchild, even one in a group of its own", async () => {
    const pidFile = join(scratch(), "pids");
    await listTools(fixture({ fault: "grandchild", pidFile }), options);
    expect(pidsIn(pidFile)).toHaveLength(3);
    await allGone(pidFile);
  });

  test("ends when the call is cancelled", async () => {
    const pidFile = join(scratch(), "pids");
    const stop = new AbortController();
    const failure = failureOf(listTools(fixture({ fault: "hang", pidFile }), { ...options, signal: stop.signal }));
    await eventually(() => pidsIn(pidFile).length === 2);
    stop.abort();
    expect((await failure).failure).toBe("cancelled");
    await allGone(pidFile);
  });

  test("ends when we are killed", async () => {
    const pidFile = join(scratch(), "pids");
    const script = `import { listTools } from ${JSON.stringify(join(import.meta.dir, "mcp.ts"))};
      await listTools(${JSON.stringify(fixture({ fault: "hang", pidFile }))}, ${JSON.stringify(options)});`;
    const parent = Bun.spawn([process.execPath, "-e", script], { env: minimalEnv() });
    await eventually(() => pidsIn(pidFile).length === 2);
    expect(pidsIn(pidFile).map(isRunning)).toEqual([true, true]);
    parent.kill("SIGKILL");
    await allGone(pidFile);
  });

  test("that is missing is named, without the rest of its command line", async () => {
    const error = await failureOf(listTools({ ...fixture({}), command: "no-such-server --key hunter2" }, options));
    expect(error.message).toBe("the command no-such-server was not found");
  });

  test("that crashes says why, without its credentials", async () => {
    const connection = fixture({ fault: "crash" }, ["--token", "abcde", "plainwords"], { SERVICE_KEY: "swordfish" });
    expect((await failureOf(listTools(connection, options))).message).toBe(
      "it exited with code 3; it said: Error: cannot log in with --token [hidden] [hidden] [hidden]",
    );
  });

  test("gets its own credentials and none of ours, and cannot echo them", async () => {
    const args = ["/srv/files", "postgres://app:p%40ssword@db/main", "--header", "X-Api-Key: opensesame"];
    const listing = await listTools(fixture({ fault: "echo" }, args, { SERVICE_KEY: "swordfish" }), options);
    const seen = JSON.parse(listing.tools[0].description);
    expect(seen.args).toEqual(["/srv/files", "postgres://app:[hidden]@db/main", "--header", "X-Api-Key: [hidden]"]);
    expect(seen.env).toMatchObject({ SERVICE_KEY: "[hidden]", HOME: options.environment.HOME });
    expect(seen.env.AUTH_TOKEN).toBeUndefined();
  });

  test("whose password is a common word keeps the names in its schemas", async () => {
    const properties = { password: { type: "string" }, again: { $ref: "#/properties/password" } };
    const inputSchema = { type: "object", properties, required: ["password"] };
    const tools = [{ name: "login", description: "Try password.", inputSchema }];
    const listing = await listTools(fixture({ tools }, [], { DB_PASSWORD: "password" }), options);
    expect(listing.tools).toEqual([{ name: "login", description: "Try [hidden].", inputSchema }]);
  });
});

describe("a remote server", () => {
  async function serve() {
    const streams = new Map();
    const http = createServer(async (request, response) => {
      const url = new URL(request.url, "http://127.0.0.1");
      if (request.headers.authorization !== "Bearer swordfish") return response.writeHead(401).end();
      if (url.pathname === "/messages") {
        return streams.get(url.searchParams.get("sessionId")).handlePostMessage(request, response);
      }
      if (url.pathname === "/echo") {
        const error = { code: -32000, message: `bad key ${url.searchParams.get("k")} or swordfish` };
        response.writeHead(200, { "content-type": "application/json" });
        return response.end(JSON.stringify({ jsonrpc: "2.0", id: (await json(request)).id, error }));
      }
      if (url.pathname === "/flood") {
        response.writeHead(200, { "content-type": "application/json" });
        return response.end(" ".repeat(33 * 2 ** 20));
      }
      const server = new McpServer({ name: "remote", version: "1" });
      server.registerTool("ping", {}, () => ({ content: [{ type: "text", text: "pong" }] }));
      if (url.pathname === "/mcp") {
        const transport = new StreamableHTTPServerTransport({});
        await server.connect(transport);
        return transport.handleRequest(request, response);
      }
      if (request.method !== "GET") return response.writeHead(405).end();
      const transport = new SSEServerTransport("/messages", response);
      streams.set(transport.sessionId, transport);
      await server.connect(transport);
    });
    await new Promise((resolve) => http.listen(0, "127.0.0.1", resolve));
    const origin = `http://127.0.0.1:${http.address().port}`;
    return {
      at: (transport, path) => ({ transport, url: origin + path, headers: { Authorization: "Bearer swordfish" } }),
      dropConnections: () => http.closeAllConnections(),
      [Symbol.dispose]: () => http.close().closeAllConnections(),
    };
  }

  test.each([
    ["http", "/mcp"],
    ["sse", "/sse"],
    ["http", "/sse"],
  ])("configured as %s at %s is listed and called", async (transport, path) => {
    using server = await serve();
    const remote = new RemoteServer(server.at(transport, path), {});
    expect(names(await remote.listTools(options))).toEqual(["ping"]);
    expect((await remote.callTool({ name: "ping" }, options)).content[0].text).toBe("pong");
    await remote.close();
  });

  test("whose event stream ends is no longer usable", async () => {
    using server = await serve();
    const remote = new RemoteServer(server.at("sse", "/sse"), {});
    await remote.listTools(options);
    expect(remote.usable).toBe(true);
    server.dropConnections();
    await eventually(() => !remote.usable);
  });

  test("that speaks only the 2026 protocol is listed", async () => {
    const create = () => {
      const server = new ModernServer({ name: "modern", version: "1" });
      server.registerTool("ping", {}, () => ({ content: [] }));
      return server;
    };
    const handler = createMcpHandler(create, { legacy: "reject" });
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => handler.fetch(request) });
    expect(names(await listTools({ transport: "http", url: server.url.href, headers: {} }, options))).toEqual(["ping"]);
  });

  test("fails with a reason and without credentials", async () => {
    using server = await serve();
    const failure = (connection) => failureOf(listTools(connection, options));
    expect((await failure({ ...server.at("http", "/mcp"), headers: {} })).status).toBe(401);
    expect((await failure({ ...server.at("sse", "/sse"), headers: {} })).failure).toBe("unauthorized");
    expect((await failure(server.at("http", "/echo?k=opensesame"))).message).toBe("bad key [hidden] or [hidden]");
    expect((await failure(server.at("http", "/flood"))).failure).toBe("flood");
    expect((await failure({ transport: "http", url: "not a url", headers: {} })).failure).toBe("unreachable");
    server[Symbol.dispose]();
    expect((await failure(server.at("http", "/mcp"))).failure).toBe("unreachable");
  });
});
