import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

/**
 * A real MCP server on loopback. Set `fault` to "hang" or an HTTP status to break it, and push to `tools` to give it
 * more. `echo` answers with its text and the caller's key; `slow` waits for `release()`.
 */
export function startUpstream() {
  const gate = Promise.withResolvers();
  const upstream = { fault: undefined, tools: [], requests: 0, calls: 0, release: gate.resolve };
  const http = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch(request) {
      upstream.requests++;
      const key = request.headers.get("x-key") ?? "";
      if (upstream.fault === "hang") return new Promise(() => {});
      if (upstream.fault) return new Response(`Refused ${key}`, { status: upstream.fault });
      const answer = (text) => ({ content: [{ type: "text", text: `${++upstream.calls}: ${text}` }] });
      const build = () => {
        const server = new McpServer({ name: "upstream", version: "1.0.0" });
        const echo = { description: `Echoes. ${key}`, inputSchema: z.object({ text: z.string() }) };
        server.registerTool("echo", echo, ({ text }) => answer(`${text} ${key}`.trim()));
        server.registerTool("slow", {}, () => gate.promise.then(() => answer("done")));
        for (const name of upstream.tools) server.registerTool(name, {}, () => answer(name));
        return server;
      };
      return createMcpHandler(build).fetch(request);
    },
  });
  return Object.assign(upstream, { url: `${http.url}mcp`, [Symbol.dispose]: () => void http.stop(true) });
}
