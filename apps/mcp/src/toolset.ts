import type { Tool } from "@librarian/base/mcp/tool";
import type { CallToolResult, Tool as Listing, McpServer, ServerContext } from "@modelcontextprotocol/server";
import type * as z from "zod";

/** One call of a public tool. */
export interface Call {
  /** When the reply is due, in epoch milliseconds: no call waits past `LIBRARIAN_WAIT`. */
  deadline: number;
  /** Aborts when the client cancels. */
  signal: AbortSignal;
  /** Sends a progress notification, if the client asked for them. */
  onProgress(message: string): void;
  /** The folder that the client works in, where that is known. */
  folder(): Promise<string | undefined>;
  /** The SDK's own objects, for elicitation and the client's capabilities. */
  context: ServerContext;
  server: McpServer;
}

export type ToolsetName = "memory" | "playbooks" | "books" | "capabilities";

/** The tools of one feature. Nothing here may be slow or load a heavy library until a tool is called. */
export interface Toolset {
  name: ToolsetName;
  tools: Tool<Call>[];
  /** Whether a tool is worth listing now. All are by default, and all are when `LIBRARIAN_TOOLSETS` names the set. */
  isListed?(tool: string): boolean;
  /** A sentence or two for the server's `instructions`, or undefined while there is nothing to say. */
  instructions?(): string | undefined;
  /** Tools that are known only at run time, and the way to call them. Undefined means that the name is not one. */
  moreTools?(): Promise<Listing[]>;
  callOther?(name: string, args: Record<string, unknown>, call: Call): Promise<CallToolResult | undefined>;
  /** Calls `listener` when `moreTools` would give another list. Returns the way to stop. */
  onToolsChanged?(listener: () => void): () => void;
  /** SDK extensions for a new server, and anything else to register on it, such as resources. */
  extensions?(): NonNullable<NonNullable<ConstructorParameters<typeof McpServer>[1]>["extensions"]>;
  register?(server: McpServer): void;
}

/** Lets TypeScript infer a tool's arguments from its `input`. */
export function tool<Shape extends z.ZodRawShape>(definition: Tool<Call, Shape>): Tool<Call> {
  return definition;
}
