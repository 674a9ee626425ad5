// All that the tools need. It uses no file system and nothing of Bun's, so it also runs in a Cloudflare Worker.
export type { ServedCapability } from "../catalog/served.ts";
export type { Finder } from "../finding/finder.ts";
export { type CatalogDigests, digestsOf } from "./digests.ts";
export { capabilityInfo, listCapabilities } from "./info.ts";
export { loadCapability } from "./load.ts";
export { extensionFolder, listResources, locate, readResource, servedBytes } from "./resources.ts";
