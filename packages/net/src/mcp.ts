import { type CallToolResult, type Client, ProtocolError, type Tool } from "@modelcontextprotocol/client";
import * as z from "zod";
import { type Connection, type Environment, ServerError } from "./connection.ts";
import { credentialFilter } from "./credentials.ts";
import { type Limits, type RequestLimits, Session } from "./session.ts";

export { type Connection, type Environment, type Failure, ServerError } from "./connection.ts";

export type SessionOptions = Limits & { environment: Environment };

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

export interface ToolCall {
  name: string;
  arguments?: Record<string, unknown>;
}

/**
 * Another MCP server. It is reached on first use and stays connected until `close`. Its methods throw only
 * `ServerError`, and what they return has the connection's credentials hidden.
 */
export class RemoteServer {
  readonly #session: Session;

  /** A child gets HOME, PATH, locale, proxy and certificate settings from `environment`, and then its own `env`. */
  constructor(
    private readonly connection: Connection,
    environment: Environment,
  ) {
    this.#session = new Session(connection, environment);
  }

  /** False once it is closed, or the server has exited, flooded or failed to open. Make a new one then. */
  get usable(): boolean {
    return this.#session.usable;
  }

  /** Every tool, across pages. */
  listTools(limits: Limits): Promise<ToolListing> {
    return this.#session.exchange(limits, async (client, request) => {
      const { name = "", version = "" } = client.getServerVersion() ?? {};
      const tools = await allPages(client, request).catch((error: unknown) => {
        const hasOnlyPromptsOrResources = error instanceof ProtocolError && !client.getServerCapabilities()?.tools;
        if (hasOnlyPromptsOrResources) return [];
        throw error;
      });
      const listing = { server: { name, version }, instructions: client.getInstructions(), tools };
      return withoutCredentials(listing, this.connection);
    });
  }

  /**
   * One call. If it times out or is cancelled the server is told so, and the connection stays.
   * The tool's `inputSchema` says which arguments are also sent as headers (`x-mcp-header`).
   */
  callTool(call: ToolCall, limits: Limits, inputSchema: RemoteTool["inputSchema"] = {}): Promise<CallToolResult> {
    return this.#session.exchange(limits, async (client, request) => {
      const toolDefinition = { name: call.name, inputSchema } as Tool;
      const result = await client.callTool({ ...call }, { ...request, toolDefinition });
      return withoutCredentials(result, this.connection);
    });
  }

  /** Disconnects, and ends the server's process with all that it started. */
  close(): Promise<void> {
    return this.#session.close();
  }
}

/** Connects, lists every tool and disconnects. */
export function listTools(connection: Connection, options: SessionOptions): Promise<ToolListing> {
  const server = new RemoteServer(connection, options.environment);
  return server.listTools(options).finally(() => server.close());
}

async function allPages(client: Client, request: RequestLimits): Promise<RemoteTool[]> {
  const tools = new Map<string, RemoteTool>();
  const cursors = new Set<string>();
  let params: { cursor?: string } = {};
  while (true) {
    // An empty cursor is a cursor, but some servers mean the end by it. They refuse it, or start again.
    const mayHaveEnded = cursors.has("");
    const page = await client.request({ method: "tools/list", params }, toolPage, request).catch((error: unknown) => {
      if (params.cursor === "" && error instanceof ProtocolError) return { tools: [], nextCursor: undefined };
      throw error;
    });
    for (const listed of page.tools) {
      const { data: tool } = listedTool.safeParse(listed);
      if (tool && !tools.has(tool.name)) tools.set(tool.name, tool);
    }
    const cursor = page.nextCursor;
    if (typeof cursor !== "string" || (mayHaveEnded && cursors.has(cursor))) return [...tools.values()];
    if (cursors.has(cursor) || cursors.size >= MAX_PAGES) throw new ServerError("its tool list never ends", "protocol");
    cursors.add(cursor);
    params = { cursor };
  }
}

function withoutCredentials<T>(value: T, connection: Connection): T {
  const filter = credentialFilter(connection);
  // A password such as "postgres" must not rename a tool or an argument, nor a chance match spoil an image.
  const structural = (key: string, text: string) =>
    (/^(type|name|required)$/.test(key) && /^[a-z_.-]+$/i.test(text)) ||
    (key === "$ref" && text.startsWith("#/")) ||
    (/^(data|blob)$/.test(key) && text.length > 512 && !/[^A-Za-z0-9+/=]/.test(text));
  const clean = (inner: unknown, key: string): unknown => {
    if (typeof inner === "string") return structural(key, inner) ? inner : filter(inner);
    if (Array.isArray(inner)) return inner.map((item) => clean(item, key));
    if (typeof inner !== "object" || inner === null) return inner;
    return Object.fromEntries(Object.entries(inner).map(([name, item]) => [name, clean(item, name)]));
  };
  return clean(value, "") as T;
}
