export type { Confirmation } from "./gate.ts";
export { categoryOf, groupsOf, notesOf, summaryOf } from "./help/entries.ts";
export { paged } from "./help/fit.ts";
export { Playbooks, type PlaybooksOptions } from "./playbooks.ts";
export type { Outcome, Refreshed } from "./probing/refresh.ts";
export type { Argument, Listed, Note, Tool } from "./types.ts";
