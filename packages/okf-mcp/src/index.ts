export type { Filed, RunRules, Step } from "./private-tool.ts";
export { PRIVATE_TOOLS, type PrivateServer, servePrivateTools } from "./server.ts";
