import { fileURLToPath } from "node:url";
import { callTool, listingOf, resultForModel, type Tool } from "@librarian/base/mcp/tool";
import { forModel } from "@librarian/base/model-text";
import { clip } from "@librarian/base/text";
import { McpServer, ProtocolError, ProtocolErrorCode, type ServerContext } from "@modelcontextprotocol/server";
import type { Call, Toolset, ToolsetName } from "./toolset.ts";

export interface ServerOptions {
  version: string;
  toolsets: Toolset[];
  /** `LIBRARIAN_TOOLSETS`: exactly these, even those that have no content yet. */
  only?: ToolsetName[];
  waitMs: number;
  /** What the memory holds, in a few lines. */
  overview(): string;
  /** The client's folder, unless it names its roots. A client over HTTP has none. */
  folder?: string;
  /** Called once `tools/list` is answered, which is the time for slow preparations. */
  onListed?(): void;
  /** Called when one of our own tools has done its work. */
  onCalled?(): void;
}

/** Claude Code cuts `instructions` at 2 KB. */
const MAX_INSTRUCTIONS_BYTES = 1990;
const POLL_MS = 2000;

/** The public server for one connection. */
export function createServer(options: ServerOptions): McpServer {
  const toolsets = enabledToolsets(options);
  const mcp = new McpServer(
    { name: "librarian", title: "Librarian", version: options.version },
    {
      capabilities: { tools: { listChanged: true } },
      instructions: instructionsOf(options),
      extensions: toolsets.flatMap((toolset) => toolset.extensions?.() ?? []),
    },
  );
  for (const toolset of toolsets) toolset.register?.(mcp);

  mcp.server.setRequestHandler("tools/list", async () => {
    const more = await Promise.all(toolsets.map((toolset) => toolset.moreTools?.() ?? []));
    if (options.onListed) setTimeout(options.onListed, 0);
    return { tools: [...listedTools(options).map(listingOf), ...more.flat()] };
  });

  let folder: Promise<string | undefined> | undefined;
  mcp.server.setNotificationHandler("notifications/roots/list_changed", () => {
    folder = undefined;
  });
  mcp.server.setRequestHandler("tools/call", async ({ params: { name, arguments: args = {} } }, context) => {
    const call: Call = {
      deadline: Date.now() + options.waitMs,
      signal: context.mcpReq.signal,
      onProgress: progressOf(context),
      folder: () => (folder ??= rootOf(mcp, context).then((root) => root ?? options.folder)),
      context,
      server: mcp,
    };
    const known = toolsets.flatMap(({ tools }) => tools).find((tool) => tool.name === name);
    if (known) return callTool(known, args, call).finally(options.onCalled);
    for (const toolset of toolsets) {
      const result = await toolset.callOther?.(name, args, call);
      if (result) return resultForModel(result);
    }
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `There is no tool ${clip(name, 100)}. List the tools again.`,
    );
  });
  return mcp;
}

/** Calls `notify` when the list of tools changes, as when the first book is added. Returns the way to stop. */
export function watchTools(options: ServerOptions, notify: () => void): () => void {
  const names = (): string => String(listedTools(options).map(({ name }) => name));
  let known = names();
  const timer = setInterval(() => {
    const before = known;
    const now = names();
    known = now;
    if (now !== before) notify();
  }, POLL_MS).unref();
  const stops = enabledToolsets(options).map((toolset) => toolset.onToolsChanged?.(notify));
  return () => {
    clearInterval(timer);
    for (const stop of stops) stop?.();
  };
}

function enabledToolsets({ toolsets, only }: ServerOptions): Toolset[] {
  return toolsets.filter(({ name }) => only?.includes(name) ?? true);
}

function listedTools(options: ServerOptions): Tool<Call>[] {
  return enabledToolsets(options).flatMap(({ tools, isListed }) =>
    tools.filter(({ name }) => options.only || (isListed?.(name) ?? true)),
  );
}

/** The rules come first, so that a client which cuts the text loses only some of the overview. */
function instructionsOf(options: ServerOptions): string {
  const toolsets = enabledToolsets(options);
  const overview = toolsets.some(({ name }) => name === "memory") ? options.overview() : undefined;
  const parts = [...toolsets.map((toolset) => toolset.instructions?.()), overview];
  const text = forModel(parts.filter(Boolean).join("\n\n"));
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_INSTRUCTIONS_BYTES)).read);
}

function progressOf({ mcpReq }: ServerContext): Call["onProgress"] {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  return (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message: forModel(message) };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}

/** The first folder that a client has open. Only protocols before 2026 let a server ask. */
async function rootOf(mcp: McpServer, { mcpReq }: ServerContext): Promise<string | undefined> {
  if (mcpReq.envelope || !mcp.server.getClientCapabilities()?.roots) return undefined;
  try {
    const { roots } = await mcpReq.send({ method: "roots/list" }, { timeout: 1000 });
    const root = roots.find(({ uri }) => uri.startsWith("file:"));
    return root && fileURLToPath(root.uri);
  } catch {
    return undefined;
  }
}
