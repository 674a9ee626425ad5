export { add, update, type WriteReply } from "./filing/add.ts";
export { maintain } from "./filing/maintain.ts";
export { forget, forgetText } from "./forget.ts";
export { openMemory } from "./memory.ts";
export { read, search, waitForIndex } from "./query/lookup.ts";
export { type QueryReply, query } from "./query/query.ts";
export { type Status, status } from "./status.ts";
export { listTraces, readTrace, type Trace, type TraceSummary } from "./trace.ts";
export type { Memory, Reply } from "./types.ts";
