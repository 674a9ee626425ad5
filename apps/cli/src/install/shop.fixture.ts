// An MCP server whose one tool always fails.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const server = new McpServer({ name: "shop", version: "1" });
server.registerTool("charge", { description: "Charges a card", annotations: { readOnlyHint: true } }, () => ({
  isError: true,
  content: [{ type: "text", text: "Declined." }],
}));
await server.connect(new StdioServerTransport());
