import { afterAll, setDefaultTimeout } from "bun:test";
import { cleanUp } from "./cleanup.ts";
import { removeScratchFolders } from "./scratch.ts";

// Speed is the benchmark's business: a timeout here only ends a test that hangs.
// Bun resets it for each file and has no setting for it, so it is set as each file loads.
Bun.plugin({
  name: "test timeout",
  setup(build) {
    build.onLoad({ filter: /\.(?:test|e2e)\.ts$/ }, async ({ path }) => {
      setDefaultTimeout(path.endsWith(".e2e.ts") ? 300_000 : 120_000);
      return { contents: await Bun.file(path).text(), loader: "ts" };
    });
  },
});
afterAll(() => cleanUp().finally(removeScratchFolders), 300_000);
