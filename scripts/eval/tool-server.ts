// An MCP server that lists the tools in the JSON file named by its argument, for Librarian to probe.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "labelled-tools", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: await Bun.file(process.argv[2] ?? "").json() }));
await server.connect(new StdioServerTransport());
