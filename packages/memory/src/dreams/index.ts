export { type DreamOptions, Dreams } from "./dreams.ts";
export { readSchedule } from "./schedule.ts";
export type { DreamRun, DreamStatus, Guidance, Outcome, Schedule, Signal } from "./types.ts";
