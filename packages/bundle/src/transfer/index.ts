export { readRows } from "../large-json.ts";
export { type Exported, exportBundle } from "./export.ts";
export { fromExport } from "./from-export.ts";
export { type ImportSource, type ProposalOutcome, type Strategy, stageImport } from "./import.ts";
export { importPath } from "./import-path.ts";
