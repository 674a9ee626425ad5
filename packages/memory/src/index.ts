export { MAX_INPUT_CHARS } from "./input.ts";
export { read, search } from "./lookup.ts";
export { maintain } from "./maintain.ts";
export { openMemory } from "./memory.ts";
export { query } from "./query.ts";
export { add, update } from "./remember.ts";
export { type Status, status } from "./status.ts";
export { listTraces, readTrace, type Trace, type TraceSummary } from "./trace.ts";
export type { Memory, MemoryOptions, Reply, Waiting } from "./types.ts";
