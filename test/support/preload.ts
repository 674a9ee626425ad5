import { afterAll, setDefaultTimeout } from "bun:test";
import { removeScratchFolders } from "./scratch.ts";

// Speed is the benchmark's business: a timeout here only ends a test that hangs.
setDefaultTimeout(120_000);
afterAll(removeScratchFolders);
