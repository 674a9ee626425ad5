export { formatOf, parseConfig, readText } from "../document.ts";
export { type Profile, profilesOf } from "../profiles.ts";
export * from "../registration.ts";
export { realPath } from "../scan.ts";
export * from "../slots.ts";
export * from "./file.ts";
