import { createServer } from "node:net";
import { join } from "node:path";
import { scratch } from "../../../test/support/scratch.ts";
import { createLauncher } from "./index.ts";
import { readLines } from "./lines.ts";

export const TOOLS = ["search_knowledge", "read_concept", "write_concept"];
export const relay = { command: process.execPath, args: [join(import.meta.dir, "relay.fixture.ts")] };

/** The parent's side of a run: a small MCP server on a Unix socket. `answer` gives each call's text or whole result. */
export function serveRun({ tools = TOOLS, answer = ({ name }) => `Result of ${name}`, files = {} } = {}) {
  const folder = scratch(files);
  const connections = new Set();
  const methods = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "librarian-okf", version: "1" },
    }),
    "tools/list": () => ({
      tools: tools.map((name) => ({
        name,
        description: `The tool ${name}.`,
        inputSchema: { type: "object", properties: { path: { type: "string" }, frontmatter: { type: "object" } } },
        annotations: { readOnlyHint: name !== "write_concept" },
      })),
    }),
    async "tools/call"(call) {
      run.calls.push(call);
      const result = await answer(call);
      return typeof result === "string" ? { content: [{ type: "text", text: result }] } : result;
    },
  };
  const server = createServer((connection) => {
    connections.add(connection);
    const onLine = async (line) => {
      const { hello, id, method, params } = JSON.parse(line);
      if (hello) run.relays.push(hello);
      if (id === undefined) return;
      const result = (await methods[method]?.(params)) ?? {};
      connection.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);
    };
    connection.setEncoding("utf8").on("data", readLines(onLine));
    connection.on("error", () => {});
  }).listen(join(folder, "run.sock"));

  function stop() {
    server.close();
    for (const connection of connections) connection.destroy();
  }
  const run = { socket: join(folder, "run.sock"), tools, calls: [], relays: [], stop, [Symbol.dispose]: stop };
  return run;
}

/** One whole run: start a worker, prompt it, close it. */
export async function ask(options, run, text = "When do we deploy?", promptOptions = {}) {
  const worker = await createLauncher({ relay, ...options }).start(run);
  try {
    return await worker.prompt(text, promptOptions);
  } finally {
    await worker.close();
  }
}

/** The error with which `promise` rejects. */
export function failureOf(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, but got ${JSON.stringify(value)}`)),
    (error) => error,
  );
}

/** A process that starts `workers` workers and prompts them. Resolves once it has. */
export async function startParent(options, { socket, tools }, workers = 1) {
  const job = JSON.stringify({ options: { relay, ...options }, start: { socket, tools }, workers });
  const parent = Bun.spawn([process.execPath, join(import.meta.dir, "parent.fixture.ts"), job], { env: options.env });
  await parent.stdout.getReader().read();
  return parent;
}
