export { type Exported, exportBundle } from "./export.ts";
export { fromExport, readExportJson } from "./from-export.ts";
export { type ImportSource, type ProposalOutcome, type Strategy, stageImport } from "./import.ts";
export { importPath } from "./import-path.ts";
