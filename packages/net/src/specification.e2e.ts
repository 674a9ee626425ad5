import { expect, test } from "bun:test";
import { join } from "node:path";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { minimalEnv } from "../../../test/support/scratch.ts";
import { listTools, RemoteServer } from "./mcp.ts";

const limits = { timeoutMs: 60_000, environment: minimalEnv() };
const inputSchema = { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } };

function serve(fetch) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch });
  return { url: server.url.href, port: server.port, [Symbol.dispose]: () => void server.stop(true) };
}

function mcpHandler(run, options) {
  return createMcpHandler(() => {
    const server = new McpServer({ name: "s", version: "1" });
    server.registerTool("query", { inputSchema: fromJsonSchema(inputSchema) }, async () => ({
      content: [{ type: "text", text: await run() }],
    }));
    return server;
  }, options);
}

/** What a script prints. Bun reads its proxy and timeout settings from the process's environment. */
async function outputOf(script, env) {
  const child = Bun.spawn([process.execPath, "-e", script], { cwd: import.meta.dir, env: minimalEnv(env) });
  return (await new Response(child.stdout).text()).trim();
}

const callScript = (url) => `
  const { RemoteServer } = await import("./mcp.ts");
  const server = new RemoteServer({ transport: "http", url: "${url}", headers: {} }, {});
  console.log((await server.callTool({ name: "query", arguments: {} }, { timeoutMs: 60000 })).content[0].text);
  await server.close();`;

test.each(["empty-cursor", "empty-cursor-ends"])(
  "every tool is listed by a server with the fault %s",
  async (fault) => {
    const tools = ["a", "b"].map((name) => ({ name, inputSchema }));
    const args = [join(import.meta.dir, "server.fixture.ts"), JSON.stringify({ fault, tools })];
    const listing = await listTools({ transport: "stdio", command: process.execPath, args, env: {} }, limits);
    expect(listing.tools.map(({ name }) => name)).toEqual(["a", "b"]);
  },
);

test("an argument marked x-mcp-header is also sent as a header", async () => {
  const handler = mcpHandler(() => "done", { legacy: "reject" });
  const regions = [];
  using http = serve((request) => {
    regions.push(request.headers.get("mcp-param-region"));
    return handler.fetch(request);
  });
  const server = new RemoteServer({ transport: "http", url: http.url, headers: {} }, {});
  const result = await server.callTool({ name: "query", arguments: { region: "eu" } }, limits, inputSchema);
  await server.close();
  expect(result.content[0].text).toBe("done");
  expect(regions).toContain("eu");
});

test("a host in NO_PROXY and a loopback server are reached directly, and any other host through the proxy", async () => {
  using proxy = serve(() => new Response("proxy"));
  using site = serve(() => new Response("direct"));
  using upstream = serve(mcpHandler(() => "loopback").fetch);
  const script = `
    const { fetchPublic, textOf } = await import("./fetch.ts");
    const network = { resolve: async () => ["127.0.0.1"], allows: () => true };
    for (const host of ["docs.corp.test", "notcorp.test"]) {
      console.log(textOf(await fetchPublic("http://" + host + ":${site.port}", { network, environment: process.env })));
    }
    ${callScript(upstream.url)}`;
  expect(await outputOf(script, { HTTP_PROXY: proxy.url, NO_PROXY: "a.test, .corp.test" })).toBe(
    "direct\nproxy\nloopback",
  );
}, 60_000);

test("a silent call outlasts the runtime's own idle limit", async () => {
  const handler = mcpHandler(() => Bun.sleep(9000).then(() => "late"), { responseMode: "json" });
  using upstream = serve(handler.fetch);
  expect(await outputOf(callScript(upstream.url), { BUN_CONFIG_HTTP_IDLE_TIMEOUT: "1" })).toBe("late");
}, 60_000);
