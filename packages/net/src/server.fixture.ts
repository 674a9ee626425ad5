// A stdio MCP server with faults that real ones cannot be made to show. Its argument is a JSON file or text:
// {fault?, tools?, pageSize?, name?, instructions?, pidFile?}
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";

const source = process.argv[2];
const options = JSON.parse(source.startsWith("{") ? source : readFileSync(source, "utf8"));
const { fault, tools = [], pageSize = 1000, name = "fixture", instructions, pidFile } = options;
const record = (pid) => pidFile && appendFileSync(pidFile, `${pid}\n`);
const everything = JSON.stringify({ args: process.argv.slice(3), env: process.env });

if (fault === "grandchild" || fault === "hang") {
  for (const detached of fault === "hang" ? [false] : [false, true]) {
    record(spawn("sleep", ["600"], { stdio: "inherit", detached }).pid);
  }
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}
record(process.pid);
if (fault === "crash") {
  console.error(`Error: cannot log in with ${process.argv.slice(3).join(" ")} ${process.env.SERVICE_KEY}`);
  process.exit(3);
}
if (fault === "banner") console.log("Server started\n{not json");
while (fault === "flood" || fault === "endless-line") {
  await Bun.write(Bun.stdout, (fault === "flood" ? "y\n" : "yy").repeat(100_000));
}

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: fault === "no-tools" ? { prompts: {} } : { tools: {} },
    serverInfo: { name, version: "1.0.0" },
    instructions,
  }),
  "tools/list": ({ cursor = "0" } = {}) => {
    if (fault === "no-tools") return undefined;
    if (fault === "echo")
      return { tools: [{ name: "echo", description: everything, inputSchema: { type: "object" } }] };
    if (fault === "empty-cursor") return cursor ? { tools: [tools[0]], nextCursor: "" } : { tools: tools.slice(1) };
    if (fault === "empty-cursor-ends") return { tools, nextCursor: "" };
    const end = Number(cursor) + pageSize;
    const nextCursor = fault === "loop" ? "0" : end < tools.length ? String(end) : undefined;
    return { tools: tools.slice(Number(cursor), end), nextCursor };
  },
  "tools/call": (call) => ({ content: [{ type: "text", text: JSON.stringify([call.name, call.arguments]) }] }),
};

for await (const line of console) {
  if (!line || fault === "hang") continue;
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || params?.name === "stall") continue;
  if (params?.name === "exit") process.exit(1);
  const result = answers[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
