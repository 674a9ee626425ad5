import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { connect, offlineEnv } from "../../../../test/support/librarian.ts";
import { needs } from "../../../../test/support/needs.ts";
import { eventually, minimalEnv, repoRoot, scratch } from "../../../../test/support/scratch.ts";

const everything = join(
  repoRoot,
  ".tools/mcp-servers/current/node_modules/@modelcontextprotocol/server-everything/dist/index.js",
);
const available = needs("server-everything", existsSync(everything), "run scripts/test-tools/mcp-servers.sh");

/** A client on a Librarian whose one capability is this upstream, once its tools are listed. */
async function proxying(declaration, env = {}) {
  const HOME = scratch({ ".librarian/catalog/capabilities/local/everything/mcp.json": JSON.stringify(declaration) });
  const mcp = await connect({ env: offlineEnv(scratch(), { HOME, ...env }), sdk: 1 });
  expect(await mcp.call("librarian_list_upstreams")).toStartWith("- everything: available");
  return mcp;
}

async function serving(transport, port) {
  const child = Bun.spawn([process.execPath, everything, transport], {
    env: minimalEnv({ PORT: String(port) }),
    stdout: "ignore",
    stderr: "ignore",
  });
  await eventually(() => fetch(`http://127.0.0.1:${port}/`).catch(() => undefined));
  const stop = async () => {
    child.kill("SIGKILL");
    await child.exited;
  };
  return { stop, [Symbol.asyncDispose]: stop };
}

function freePort() {
  using probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return probe.port;
}

describe.if(available)("the reference server-everything, through the proxy", () => {
  test("over stdio: text, images and errors pass, and its environment holds only what was declared, unseen", async () => {
    const declaration = { command: process.execPath, args: [everything, "stdio"], env: { GREETING: "env:PHRASE" } };
    await using mcp = await proxying(declaration, { PHRASE: "open sesame", UNRELATED: "not for the child" });
    const names = (await mcp.client.listTools()).tools.map(({ name }) => name);
    expect(names).toContain("everything__get-sum");
    expect(names.filter((name) => !/^[\w-]{1,48}$/.test(name))).toEqual([]);

    expect(await mcp.call("everything__get-sum", { a: 2, b: 3 })).toContain("is 5");
    expect(await mcp.call("everything.echo", { message: "héllo" })).toBe("Echo: héllo");
    const { content } = await mcp.client.callTool({ name: "everything__get-tiny-image", arguments: {} });
    expect(Buffer.from(content.find(({ type }) => type === "image").data, "base64").toString("latin1")).toStartWith(
      "\x89PNG",
    );
    expect(JSON.parse(await mcp.call("everything__get-structured-content", { location: "Chicago" }))).toHaveProperty(
      "humidity",
    );
    const refused = await mcp.client.callTool({ name: "everything__get-sum", arguments: { a: "two" } });
    expect(refused.content[0].text).toMatch(/^Error: .*number/s);
    expect(refused.isError).toBeUndefined();

    const environment = JSON.parse(await mcp.call("everything__get-env"));
    expect(environment.GREETING).toBe("[env:PHRASE]");
    expect(environment).not.toHaveProperty("UNRELATED");
  });

  test.each([
    ["streamableHttp", "mcp-remote", "mcp"],
    ["sse", "sse", "sse"],
  ])("over %s: its tools outlive it, and work again when it is back", async (transport, type, path) => {
    const port = freePort();
    await using first = await serving(transport, port);
    await using mcp = await proxying({ type, url: "env:URL" }, { URL: `http://127.0.0.1:${port}/${path}` });
    const echo = () => mcp.call("everything__echo", { message: "hi" });
    expect(await echo()).toBe("Echo: hi");

    await first.stop();
    expect(await echo()).toStartWith("Error: the upstream server failed");
    expect((await mcp.client.listTools()).tools.map(({ name }) => name)).toContain("everything__echo");
    await using second = await serving(transport, port);
    expect(await echo()).toBe("Echo: hi");

    // A restart between two calls loses the session, which the caller need not notice.
    await second.stop();
    await using _third = await serving(transport, port);
    expect(await echo()).toBe("Echo: hi");
  });
});
