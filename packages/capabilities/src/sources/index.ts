export { installedSource, sourceAt } from "./address.ts";
export { type SourceHealth, sourceHealth } from "./health.ts";
export type { SyncReport } from "./report.ts";
export { describeHealth, describeSync } from "./report-text.ts";
export { declareSource, removeSource } from "./source.ts";
export { syncSources } from "./syncing/sync.ts";
export { acceptUpdate, type WaitingUpdate, waitingUpdate } from "./waiting.ts";
