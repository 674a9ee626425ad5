export { type Access, checkAccess } from "./access.ts";
