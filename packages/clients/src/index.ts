export { clientTitle, discoverServers, skillFolders } from "./discovery.ts";
export type * from "./types.ts";
