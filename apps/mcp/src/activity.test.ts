import { expect, test } from "bun:test";
import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { connect, offlineEnv } from "../../../test/support/librarian.ts";
import { eventually, scratch } from "../../../test/support/scratch.ts";
import { ActivityLog, logCalls } from "./activity.ts";

const callsIn = (log, filter = {}) => Array.fromAsync(log.read(filter));
const call = (id, more = {}) => ({ v: 1, id, at: "2026-09-01T10:00:00.000Z", client: "a", arguments: [], ...more });

test.each([1, 2])("calls of SDK %i over stdio are logged with names, and no values or results", async (sdk) => {
  const env = offlineEnv(scratch({ "a.md": "The quokka sleeps." }));
  const log = new ActivityLog(join(env.HOME, ".librarian"));
  await using server = await connect({ env, sdk });
  expect(await server.call("memory_search", { query: "quokka", limit: 3 })).toContain("sleeps");
  await server.call("memory_read", { path: "/wombat.md" });

  const [read, search] = await callsIn(log, { method: "tools/call" });
  expect(search).toMatchObject({
    client: `test-sdk-${sdk}`,
    tool: "memory_search",
    transport: "stdio",
    status: "success",
    arguments: ["query", "limit"],
  });
  expect(search.durationMs).toBeGreaterThan(0);
  expect(read).toMatchObject({ tool: "memory_read", status: "refused" });
  expect(read.id).not.toBe(search.id);
  expect(readFileSync(log.file, "utf8")).not.toMatch(/quokka|sleeps|wombat/);
  expect(statSync(log.file).mode & 0o777).toBe(0o600);
});

test("faults, protocol errors, cancellations and calls cut off by a hang-up each have their status", async () => {
  const log = new ActivityLog(scratch());
  const server = logCalls(new McpServer({ name: "s", version: "1" }), log, "stdio");
  let waiting = 0;
  server.registerTool("fails", {}, () => ({ isError: true, content: [{ type: "text", text: "private" }] }));
  server.registerTool("hangs", {}, () => new Promise(() => waiting++));
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "c", version: "1" });
  await server.connect(far);
  await client.connect(near);

  await client.callTool({ name: "fails" });
  await client.callTool({ name: "unknown" }).catch(() => {});
  const stop = new AbortController();
  const hanging = [stop.signal, undefined].map((signal) =>
    client.callTool({ name: "hangs" }, { signal }).catch(() => {}),
  );
  await eventually(() => waiting === 2);
  stop.abort("private");
  await eventually(async () => (await callsIn(log, { status: "cancelled" })).length === 1);
  await Promise.all([...hanging, client.close()]);

  const calls = (await callsIn(log, { method: "tools/call" })).reverse();
  expect(calls.map(({ tool, status, errorCode }) => [tool, status, errorCode])).toEqual([
    ["fails", "error", undefined],
    ["unknown", "error", -32602],
    ["hangs", "cancelled", undefined],
    ["hangs", "cancelled", undefined],
  ]);
  expect(readFileSync(log.file, "utf8")).not.toContain("private");
});

test("the log rotates before it is too large, and drops the oldest file", async () => {
  const home = scratch();
  const log = new ActivityLog(home, { maxBytes: 300, archives: 2 });
  for (let i = 10; i < 40; i++) log.append(call(String(i)));
  const files = readdirSync(join(home, "logs")).filter((name) => name.endsWith(".ndjson"));
  expect(files.sort()).toEqual(["activity.1.ndjson", "activity.2.ndjson", "activity.ndjson"]);
  for (const name of files) expect(statSync(join(home, "logs", name)).size).toBeLessThanOrEqual(300);
  expect((await callsIn(log)).map(({ id }) => id).join()).toBe("39,38,37,36,35,34,33,32,31");
});

test("processes that share the log lose no line while it rotates", async () => {
  const [home, rotation] = [scratch(), { maxBytes: 8000, archives: 50 }];
  const script = `import { ActivityLog } from ${JSON.stringify(join(import.meta.dir, "activity-log.ts"))};
    const log = new ActivityLog(${JSON.stringify(home)}, ${JSON.stringify(rotation)});
    for (let i = 0; i < 300; i++) log.append({ id: crypto.randomUUID(), arguments: [] });`;
  await Promise.all([1, 2, 3, 4].map(() => Bun.spawn([process.execPath, "-e", script], { env: {} }).exited));
  expect(new Set((await callsIn(new ActivityLog(home, rotation))).map(({ id }) => id)).size).toBe(1200);
  expect(readdirSync(join(home, "logs")).length).toBeGreaterThan(4);
});

test("filters match whole values and include both ends of a time span; a damaged line is passed over", async () => {
  const log = new ActivityLog(scratch());
  log.append(call("1", { client: "codex", tool: "a" }));
  appendFileSync(log.file, '{"id": "cut sho\n');
  log.append(call("2", { client: "a", at: "2026-09-02T10:00:00.000Z" }));
  const ids = async (filter) => (await callsIn(log, filter)).map(({ id }) => id).join();
  expect(await ids({})).toBe("2,1");
  expect(await ids({ client: "a" })).toBe("2");
  expect(await ids({ to: new Date("2026-09-01T10:00:00Z") })).toBe("1");
  expect(await ids({ from: new Date("2026-09-02T10:00:00Z") })).toBe("2");
});

test("a log that cannot be written does not fail a call", async () => {
  const log = new ActivityLog(scratch({ logs: "a file where the folder should be" }));
  log.append(call("1"));
  expect(await callsIn(log)).toEqual([]);
});
