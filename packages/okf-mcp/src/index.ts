export { PRIVATE_TOOLS, type PrivateServer, servePrivateTools } from "./server.ts";
export type { Step } from "./session.ts";
