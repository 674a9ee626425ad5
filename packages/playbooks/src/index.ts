export { checkPlaybooks } from "./checks.ts";
export type { Confirmation } from "./confirmation.ts";
export { Playbooks, type PlaybooksOptions } from "./playbooks.ts";
export type { Refreshed } from "./probing/refresh.ts";
export type { Tool } from "./types.ts";
export type { ServerDetail, ServerSummary } from "./view.ts";
