export { type Access, checkAccess, isExposed } from "./access.ts";
export type { WebEnv } from "./guards.ts";
export { startService, type WebService } from "./service.ts";
