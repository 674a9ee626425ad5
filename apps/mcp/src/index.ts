export { readOnly } from "./read-only.ts";
export { createServer, type ServerOptions, watchTools } from "./server.ts";
export { serveOnStdio } from "./stdio.ts";
export type { Toolset } from "./toolset.ts";
