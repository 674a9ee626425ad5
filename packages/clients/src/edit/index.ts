export { formatOf, parseConfig, readText } from "../document.ts";
export { type Profile, profilesOf } from "../profiles.ts";
export * from "../registration.ts";
export { realPath } from "../scan.ts";
export * from "../server-lists.ts";
export * from "./file.ts";
