export { clientTitle, discoverServers, projectRoot, skillFolders } from "./discovery.ts";
export { claudeCodeProjectServers } from "./known/claude-code.ts";
export type * from "./types.ts";
