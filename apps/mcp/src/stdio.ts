import { StdioTransport } from "@librarian/base/mcp/stdio-transport";
import type { McpServer, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type ActivityLog, logCalls } from "./activity.ts";
import { createServer, type ServerOptions, watchTools } from "./server.ts";

/** Serves the public tools on stdio, and resolves when the client has gone. */
export async function serveOnStdio(
  options: ServerOptions,
  activity: ActivityLog,
  transport: Transport = new StdioTransport(),
): Promise<void> {
  let server: McpServer | undefined;
  const create = (): McpServer => {
    server = logCalls(createServer(options), activity, "stdio");
    return server;
  };
  const connection = serveStdio(create, { transport });
  const stop = watchTools(options, () => server?.sendToolListChanged());
  await new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    process.stdout.once("error", resolve);
  });
  stop();
  await connection.close();
}
