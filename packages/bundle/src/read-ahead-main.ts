// The thread behind `ReadAhead`: a list of paths in, their readings out.
import { parentPort, workerData } from "node:worker_threads";
import { Tally } from "@librarian/search";
import { readForCatalog } from "./reading.ts";

const tally = new Tally();
parentPort?.on("message", (paths: string[]) => {
  // One string crosses between threads faster than many objects.
  parentPort?.postMessage(JSON.stringify(paths.map((path) => readForCatalog(workerData.root, path, tally))));
});
