export { ActivityLog, type Call } from "./activity-log.ts";
export { logCalls } from "./log-calls.ts";
