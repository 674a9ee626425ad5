// A parent for a test to kill: it starts workers, prompts them, and says so.
import { createLauncher } from "./index.ts";

const { options, start, workers = 1 } = JSON.parse(process.argv[2]);
const harness = createLauncher(options);
const started = await Promise.all(Array.from({ length: workers }, () => harness.start(start)));
const turns = started.map((worker) => worker.prompt("Take your time."));
console.log("prompted");
await Promise.all(turns);
