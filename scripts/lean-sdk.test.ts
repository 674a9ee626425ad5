import { expect, test } from "bun:test";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { repoRoot, scratch } from "../test/support/scratch.ts";
import { withLazySchemas } from "./lean-sdk.ts";

const request = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
const MESSAGES = [
  request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: { roots: { listChanged: true }, elicitation: {}, experimental: { a: { b: [1, null, { c: "d" }] } } },
    clientInfo: { name: "client", version: "1", icons: [{ src: "a.png" }] },
  }),
  request("tools/call", { name: "memory_search", arguments: { query: "a" }, _meta: { progressToken: 1 } }),
  request("tools/call", { name: 4, _meta: { progressToken: 1.5 } }),
  request("resources/read", { uri: "skill://a/SKILL.md" }),
  { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "a" } },
  { jsonrpc: "2.0", id: 1, result: { content: [{ type: "text", text: "a" }, { type: "image" }], isError: false } },
  { jsonrpc: "2.0", id: 1, result: { tools: [{ name: "a", inputSchema: { type: "object", required: ["b"] } }] } },
  { jsonrpc: "2.0", id: 1, error: { code: -32600, message: "No." } },
];

const withParts = (value) => [
  value,
  ...(value && typeof value === "object" ? Object.values(value) : []).flatMap(withParts),
];

test("the SDK's schemas are not made until they are used, and then accept and refuse what they did before", async () => {
  const dist = dirname(Bun.resolveSync("@modelcontextprotocol/core", repoRoot));
  const file = join(
    dist,
    readdirSync(dist).find((name) => /^schemas-.*\.mjs$/.test(name)),
  );
  const folder = scratch({ "lazy.mjs": withLazySchemas(readFileSync(file, "utf8")) });
  symlinkSync(join(repoRoot, "node_modules"), join(folder, "node_modules"));
  const [eager, lazy] = await Promise.all([import(file), import(join(folder, "lazy.mjs"))]);

  const names = Object.keys(eager).filter((name) => eager[name] instanceof z.ZodType);
  const isMade = (name) => [lazy[name], Object.getPrototypeOf(lazy[name])].some((part) => Object.hasOwn(part, "_zod"));
  expect(names.length).toBeGreaterThan(150);
  expect(names.filter(isMade)).toEqual([]);

  const values = MESSAGES.flatMap(withParts);
  const outcomes = (schema) =>
    values.map((value) => schema.safeParse(value)).map(({ data, error }) => ({ data, issues: error?.issues }));
  for (const name of names) expect(outcomes(lazy[name])).toEqual(outcomes(eager[name]));
});
