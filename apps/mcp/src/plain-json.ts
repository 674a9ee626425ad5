import { type McpServer, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";

/** Whether a request comes from a script, such as `curl`, that does not say it can read a stream of events. */
export function wantsPlainJson({ method, headers }: Request): boolean {
  const isMcpClient = headers.get("accept")?.includes("text/event-stream") || headers.has("mcp-session-id");
  return method === "POST" && !isMcpClient;
}

/** Answers one request in plain JSON and with no session, as MCPIMP's `/message` does. It closes `server`. */
export async function answerInJson(server: McpServer, request: Request): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  const headers = new Headers(request.headers);
  headers.set("accept", "application/json, text/event-stream");
  await server.connect(transport);
  try {
    return await transport.handleRequest(new Request(request, { headers }));
  } finally {
    await server.close();
  }
}
