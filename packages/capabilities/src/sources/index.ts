export { installedSource, sourceAt } from "./address.ts";
export { describeHealth, describeSync } from "./describe.ts";
export { type SourceHealth, sourceHealth } from "./health.ts";
export type { SyncReport } from "./report.ts";
export { declareSource, type SourceDefinition } from "./source.ts";
export { syncSources } from "./sync.ts";
