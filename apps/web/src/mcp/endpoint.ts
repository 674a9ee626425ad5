import { answerInJson, wantsPlainJson } from "@librarian/mcp/plain-json";
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  type JSONRPCMessage,
  type McpHttpHandler,
  type McpServer,
  parseJSONRPCMessage,
  WebStandardStreamableHTTPServerTransport as StreamableTransport,
} from "@modelcontextprotocol/server";
import { Hono } from "hono";
import type { WebEnv } from "../guards.ts";
import { SseTransport } from "./sse.ts";

/** Clients often do not close their sessions, so beyond this many the least recently used one is ended. */
const MAX_SESSIONS = 256;

/** Makes the server for one session, or for one request that has none. */
export type ServerFactory = (transport: "http" | "sse") => McpServer;

/**
 * The public tools over HTTP. Protocol 2026-07-28 has no sessions. A 2025 client gets one, which is how it hears that
 * the tools have changed and how the activity log knows its name.
 */
export class McpEndpoint {
  readonly routes = new Hono<WebEnv>();
  private readonly stateless: McpHttpHandler;
  /** Least recently used first. */
  private readonly sessions = new Map<string, StreamableTransport | SseTransport>();

  constructor(private readonly createServer: ServerFactory) {
    this.stateless = createMcpHandler(() => createServer("http"));
    this.routes.all("/mcp", (c) => this.streamable(c.req.raw));
    this.routes.get("/sse", (c) => (c.req.method === "GET" ? this.openSse() : c.body(null, 405)));
    this.routes.post("/messages", (c) => this.receive(c.req.query("sessionId"), c.req.raw));
    this.routes.all("/message", (c) => this.message(c.req.query("sessionId"), c.req.raw));
  }

  /** Tells every session, and the 2026-07-28 clients that listen for it. */
  toolsChanged(): void {
    this.stateless.notify.toolsChanged();
    for (const session of this.sessions.values()) {
      // Sending fails when a client has left, which does no harm.
      session.send({ jsonrpc: "2.0", method: "notifications/tools/list_changed" }).catch(() => {});
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.stateless.close(), ...[...this.sessions.values()].map((session) => session.close())]);
  }

  /** MCPIMP has this one address for Streamable HTTP, for the posts of an SSE session, and for scripts. */
  private message(sessionId: string | undefined, request: Request): Promise<Response> {
    if (sessionId) return this.receive(sessionId, request);
    return wantsPlainJson(request) ? answerInJson(this.createServer("http"), request) : this.streamable(request);
  }

  private async streamable(request: Request): Promise<Response> {
    const { method, headers } = request;
    const id = headers.get("mcp-session-id");
    // Only a client of the oldest protocol opens with a GET.
    if (method === "GET" && !id && !headers.has("mcp-protocol-version")) {
      if (headers.get("accept")?.includes("text/event-stream")) return this.openSse();
    }
    if (!(await isLegacyRequest(request))) return this.stateless.fetch(request);
    if (id) {
      const session = this.session(id);
      return session instanceof StreamableTransport ? session.handleRequest(request) : unknownSession();
    }
    const body = await request
      .clone()
      .json()
      .catch(() => undefined);
    if (!isInitializeRequest(body)) return this.stateless.fetch(request);

    const sessionId = crypto.randomUUID();
    const transport = new StreamableTransport({ sessionIdGenerator: () => sessionId });
    await this.open(sessionId, transport, "http");
    const response = await transport.handleRequest(request);
    if (!response.ok) await transport.close();
    return response;
  }

  private async openSse(): Promise<Response> {
    const transport = new SseTransport();
    await this.open(transport.sessionId, transport, "sse");
    return transport.response;
  }

  private async receive(id: string | undefined, request: Request): Promise<Response> {
    const session = this.session(id ?? "");
    if (!(session instanceof SseTransport)) return unknownSession();
    let messages: JSONRPCMessage[];
    try {
      messages = [await request.json()].flat().map(parseJSONRPCMessage);
    } catch {
      return rpcError(400, -32700, "The body is not a JSON-RPC message.");
    }
    for (const message of messages) session.onmessage?.(message);
    return new Response(null, { status: 202 });
  }

  private async open(id: string, transport: StreamableTransport | SseTransport, kind: "http" | "sse"): Promise<void> {
    transport.onclose = () => this.sessions.delete(id);
    await this.createServer(kind).connect(transport);
    this.sessions.set(id, transport);
    if (this.sessions.size > MAX_SESSIONS) await this.sessions.values().next().value?.close();
  }

  /** The session with this id, which becomes the most recently used. */
  private session(id: string): StreamableTransport | SseTransport | undefined {
    const session = this.sessions.get(id);
    if (session && this.sessions.delete(id)) this.sessions.set(id, session);
    return session;
  }
}

function unknownSession(): Response {
  return rpcError(404, -32001, "Session not found. Initialize a new one.");
}

function rpcError(status: number, code: number, message: string): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}
