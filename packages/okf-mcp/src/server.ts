import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { StdioTransport } from "@librarian/base/mcp/stdio-transport";
import { callTool, listingOf, textResult } from "@librarian/base/mcp/tool";
import { socketFolder } from "@librarian/base/socket-folder";
import { clip } from "@librarian/base/text";
import type { Draft } from "@librarian/bundle";
import { type CallToolResult, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { finishTool } from "./finish-tool.ts";
import type { Call, RunRules, Step } from "./private-tool.ts";
import { READ_TOOLS } from "./read-tools.ts";
import { WRITE_TOOLS } from "./write-tools.ts";

/** The list never varies, because OMP caches it. In a read-only run the write tools refuse. */
const TOOLS = [...READ_TOOLS, ...WRITE_TOOLS, finishTool];
export const PRIVATE_TOOLS = TOOLS.map(({ name }) => name);

/** Claude Code would save a long result among the user's transcripts, and show the model only its start. */
const KEEP_INLINE = { "anthropic/maxResultSizeChars": 500_000 };

/** What the tools of one run work on, and whom they tell. */
interface Attachment {
  draft: Draft;
  rules?: RunRules;
  /** Called after each tool call, except for a `finish` that is accepted. */
  onStep(step: Step): void;
  /** Ends the worker, with this as its reply. The result of `finish` is held back until it resolves. */
  onFinish(reply: string): Promise<void>;
}

/** The private server of one run, on a Unix socket that only this user can reach. */
export interface PrivateServer {
  socket: string;
  /** Gives the tools a draft. Before this, and after `finish` or `detach`, they are listed but refuse. */
  attach(attachment: Attachment): void;
  /** Refuses further calls, and waits for the one under way. */
  detach(): Promise<void>;
  close(): void;
}

export async function servePrivateTools(): Promise<PrivateServer> {
  let run: (Omit<Call, "step"> & Attachment) | undefined;
  let finishing: Promise<void> | undefined;
  // One call at a time, so that parallel calls from a model apply in the order that it made them.
  let queue: Promise<unknown> = Promise.resolve();

  async function call(name: string, args: Record<string, unknown> | undefined): Promise<CallToolResult> {
    const tool = TOOLS.find((tool) => tool.name === name);
    const current = run; // `detach` may clear `run` while the call is under way.
    if (!tool) return refusal(`There is no tool ${name}. The tools are ${PRIVATE_TOOLS.join(", ")}.`);
    if (!current) return refusal("This run is over.");
    const step = { summary: typeof args?.path === "string" ? args.path : "", paths: [] };
    const started = new Date();
    const result = await callTool(tool, args, { ...current, step });
    const text = result.content[0]?.type === "text" ? result.content[0].text : "";
    const failed = result.isError || text.startsWith("Error: ");
    if (tool === finishTool && !failed) {
      run = undefined;
      finishing = current.onFinish(step.summary);
      return result;
    }
    const write = !tool.annotations.readOnlyHint;
    if (write && failed) current.failedWrites.push(clip(`${name} ${step.summary}`.trim(), 200));
    current.onStep({
      tool: name,
      summary: clip(step.summary, 300),
      paths: step.paths,
      write,
      startedAt: started.toISOString(),
      durationMs: Date.now() - started.getTime(),
      ...(failed && { error: clip(text, 300) }),
    });
    return result;
  }

  function createMcpServer(): Server {
    const server = new Server({ name: "librarian-okf", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({
      tools: TOOLS.map((tool) => ({ ...listingOf(tool), _meta: KEEP_INLINE })),
    }));
    server.setRequestHandler("tools/call", async ({ params }) => {
      const result = queue.then(() => call(params.name, params.arguments));
      queue = result.catch(() => {});
      await result;
      await finishing;
      return result;
    });
    return server;
  }

  const connections = new Set<Socket>();
  const listener = createServer((connection) => {
    connections.add(connection);
    connection.on("error", () => connection.destroy()).on("close", () => connections.delete(connection));
    const transport = new StdioTransport(connection, (line) => connection.write(line));
    serveStdio(createMcpServer, { transport });
  });
  const folder = socketFolder();
  const socket = join(folder, "run.sock");
  await once(listener.listen(socket), "listening");
  return {
    socket,
    attach(attachment) {
      run = { ...attachment, rules: attachment.rules ?? {}, readTo: new Map(), failedWrites: [] };
    },
    async detach() {
      run = undefined;
      await queue;
    },
    close() {
      run = undefined;
      for (const connection of connections) connection.destroy();
      listener.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

function refusal(reason: string): CallToolResult {
  return textResult(`Error: ${reason}`);
}
