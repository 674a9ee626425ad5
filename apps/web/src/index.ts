export { type Access, checkAccess, isExposed, isLoopback } from "./access.ts";
export type { WebEnv } from "./guards.ts";
export { checkPort, localUrl } from "./listen.ts";
export { startService, type WebService } from "./service.ts";
