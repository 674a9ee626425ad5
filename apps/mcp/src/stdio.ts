import { StdioTransport } from "@librarian/base/mcp/stdio-transport";
import type { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type ActivityLog, logCalls } from "./activity.ts";
import { createServer, type ServerOptions, watchTools } from "./server.ts";

/** Serves the public tools on stdio, and resolves when the client has gone. */
export async function serveOnStdio(options: ServerOptions, activity: ActivityLog): Promise<void> {
  // Bun's own ends of stdio, since the first use of `process.stdin` or `process.stdout` loads Node's streams.
  const output = Bun.stdout.writer();
  const transport = new StdioTransport(Bun.stdin.stream(), (line) => Promise.all([output.write(line), output.flush()]));
  let server: McpServer | undefined;
  const create = (): McpServer => {
    server = logCalls(createServer(options), activity, "stdio");
    return server;
  };
  const connection = serveStdio(create, { transport });
  const stop = watchTools(options, () => server?.sendToolListChanged());
  await transport.ended;
  stop();
  await connection.close();
}
