import { once } from "node:events";
import { connect } from "node:net";
import { KnowledgeBase } from "@librarian/bundle";
import { Client } from "@modelcontextprotocol/client";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { scratch } from "../../../../test/support/scratch.ts";
import { openMemory } from "../index.ts";
import { Dreams, readSchedule } from "./index.ts";

export const concept = (title, body = "", fields = "") => `---\ntype: Fact\ntitle: ${title}\n${fields}---\n\n${body}\n`;

/** Two linked concepts that give no signal. */
export const HEALTHY = {
  "cache.md": concept("Cache", "Redis, beside the [queue](/queue.md)."),
  "queue.md": concept("Queue", "NATS."),
};

/** The same, with two planted duplicates. */
export const DUPLICATES = {
  ...HEALTHY,
  "deploy.md": concept("Production deploy schedule", "Deploys are on Thursdays. See the [queue](/queue.md)."),
  "deploy-2.md": concept("Schedule, production deploy", "They start at 14:00. See the [queue](/queue.md)."),
};

/** The tool calls that merge them. */
export const MERGE = [
  { name: "read_concept", args: { path: "/deploy.md" } },
  { name: "read_concept", args: { path: "/deploy-2.md" } },
  { name: "patch_concept", args: { path: "/deploy.md", append: "They start at 14:00.", log_summary: "Took the time" } },
  { name: "delete_concept", args: { path: "/deploy-2.md", log_summary: "Merged into deploy.md" } },
];

/**
 * Dreams over a scratch bundle, for the quick loop. `worker.script(prompt)` gives the calls that the worker makes to
 * the real private tools; dreams.e2e.ts runs the real harnesses.
 */
export function openDreams(
  files,
  { schedule = readSchedule({}), insights = true, root = scratch(files), home = scratch(), learning } = {},
) {
  const kb = new KnowledgeBase({ root });
  const worker = { script: () => [], prompts: [], results: [] };
  const prompt = async (socket, text, signal, finished) => {
    worker.prompts.push(text);
    const calls = await worker.script(text, signal);
    const [client, connection] = [new Client({ name: "worker", version: "1" }), connect(socket)];
    await once(connection, "connect");
    await client.connect(new StdioServerTransport(connection, connection));
    for (const { name, args } of calls) {
      worker.results.push((await client.callTool({ name, arguments: args })).content[0].text);
    }
    connection.destroy();
    return { text: finished.text ?? "Merged the two.", toolCalls: calls.length };
  };
  const harness = {
    backend: "omp",
    identity: () => ({ model: "", provider: "" }),
    start: async ({ socket }) => {
      const finished = {};
      return {
        prompt: (text, { signal }) => prompt(socket, text, signal, finished),
        finish: async (text) => void Object.assign(finished, { text }),
        close: async () => {},
      };
    },
  };
  const limits = { home, backgroundTurns: 100, cacheMs: 0, hotMs: 0, maxWorkers: 2, timeoutMs: 60_000, spareMs: 0 };
  const memory = openMemory({ kb, harness, actor: "librarian/test", resident: true, insideWorker: false, ...limits });
  const dreams = new Dreams(memory, { home, schedule, insights, learning });
  const close = async () => {
    dreams.stop();
    await memory.close();
    await kb.close();
  };
  return { kb, home, memory, dreams, worker, [Symbol.asyncDispose]: close };
}
