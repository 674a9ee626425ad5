export { readRows } from "../changes/rows.ts";
export { type Exported, exportBundle } from "./export.ts";
export { type ImportSource, type Staged, type Strategy, stageImport } from "./import.ts";
export { fromExport } from "./import-export.ts";
export { importPath } from "./import-path.ts";
