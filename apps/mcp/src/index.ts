export { createServer, type ServerOptions, watchTools } from "./server.ts";
export { serveOnStdio } from "./stdio.ts";
export type { Call, Toolset, ToolsetName } from "./toolset.ts";
