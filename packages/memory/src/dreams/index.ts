export { Dreams } from "./dreams.ts";
export { readSchedule } from "./schedule.ts";
export type { DreamStatus, Outcome, Schedule, SilencedSignal } from "./types.ts";
