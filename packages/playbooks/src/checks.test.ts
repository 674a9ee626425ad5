import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { scratch } from "../../../test/support/scratch.ts";
import { checkPlaybooks } from "./checks.ts";

test("doctor names bad configs, unprobed servers and stale notes, and writes nothing", async () => {
  const root = scratch({
    "mcp-servers/chat/index.md": "# chat",
    "mcp-servers/chat/tools.md": "---\ntype: MCP Tools\nsource: probed\n---\n## send",
    "mcp-servers/chat/notes/a.md": "---\ntype: MCP Note\npossibly_stale: true\n---\nOld.",
  });
  const mcpServers = { chat: { command: "chat" }, mail: { command: "mail" } };
  const home = scratch({ ".claude.json": JSON.stringify({ mcpServers }), ".cursor/mcp.json": "{ nope" });
  const checks = await checkPlaybooks(root, { home, env: {}, platform: "linux", systemRoot: home });
  expect(checks.map(({ status, detail }) => [status, detail])).toEqual([
    ["ok", "1 MCP server indexed, with 1 tool"],
    ["warn", expect.stringContaining(".cursor/mcp.json")],
    ["warn", "No current tool list for mail"],
    ["warn", "Possibly stale notes on chat"],
  ]);
  expect(readdirSync(root)).toEqual(["mcp-servers"]);
});
