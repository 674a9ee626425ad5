import type { CallToolResult, Client } from "@modelcontextprotocol/client";
import { z } from "zod";
import { type Connection, ServerError } from "./connection.ts";
import { credentialFilter } from "./credentials.ts";
import { type SessionOptions, withSession } from "./session.ts";

export { type Connection, type Environment, type Failure, ServerError } from "./connection.ts";
export type { SessionOptions } from "./session.ts";

/** A tool as its server lists it. Fields that are not named here are kept. */
export interface RemoteTool {
  name: string;
  description?: string;
  inputSchema: Record<string, unknown>;
  [field: string]: unknown;
}

export interface ToolListing {
  /** What the server calls itself. */
  server: { name: string; version: string };
  instructions?: string;
  tools: RemoteTool[];
}

const MAX_PAGES = 1_000;

// Looser than the SDK's, which refuses the whole list over one odd tool.
const toolPage = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
const listedTool = z.looseObject({
  name: z.string().min(1),
  description: z.string().optional().catch(undefined),
  inputSchema: z.record(z.string(), z.unknown()).catch({ type: "object", properties: {} }),
});

/** Every tool of a server, across pages, with the connection's credentials hidden. Throws `ServerError`. */
export function listTools(connection: Connection, options: SessionOptions): Promise<ToolListing> {
  return withSession(connection, options, async (client, request) => {
    const { name = "", version = "" } = client.getServerVersion() ?? {};
    const tools = await allPages(client, request).catch((error: unknown) => {
      const hasOnlyPromptsOrResources = !(error instanceof ServerError) && !client.getServerCapabilities()?.tools;
      if (hasOnlyPromptsOrResources) return [];
      throw error;
    });
    return withoutCredentials({ server: { name, version }, instructions: client.getInstructions(), tools }, connection);
  });
}

/** Calls one tool, in a session of its own. The result has the connection's credentials hidden. Throws `ServerError`. */
export function callTool(
  connection: Connection,
  call: { name: string; arguments?: Record<string, unknown> },
  options: SessionOptions,
): Promise<CallToolResult> {
  return withSession(connection, options, async (client, request) =>
    withoutCredentials(await client.request({ method: "tools/call", params: call }, request), connection),
  );
}

async function allPages(client: Client, request: { timeout: number }): Promise<RemoteTool[]> {
  const tools = new Map<string, RemoteTool>();
  const cursors = new Set<string>();
  for (let params = {}; ; ) {
    const page = await client.request({ method: "tools/list", params }, toolPage, request);
    for (const listed of page.tools) {
      const { data: tool } = listedTool.safeParse(listed);
      if (tool && !tools.has(tool.name)) tools.set(tool.name, tool);
    }
    const cursor = page.nextCursor;
    if (!cursor) return [...tools.values()];
    if (cursors.has(cursor) || cursors.size >= MAX_PAGES) throw new ServerError("its tool list never ends", "protocol");
    cursors.add(cursor);
    params = { cursor };
  }
}

function withoutCredentials<T>(value: T, connection: Connection): T {
  const filter = credentialFilter(connection);
  // `type` and `name` carry structure: a password such as "postgres" must not rename a tool that is then called.
  const structural = (key: string, text: string) => (key === "type" || key === "name") && /^[a-z_.-]+$/i.test(text);
  return JSON.parse(JSON.stringify(value), (key, inner) =>
    typeof inner === "string" && !structural(key, inner) ? filter(inner) : inner,
  );
}
