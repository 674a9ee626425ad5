export { type Access, checkAccess, isExposed } from "./access.ts";
export { startService, type WebService } from "./service.ts";
