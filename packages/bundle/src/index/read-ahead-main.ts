// The thread behind `ReadAhead`: a list of paths in, their records out.
import { parentPort, workerData } from "node:worker_threads";
import { TermCounter } from "@librarian/search";
import { readForIndex } from "./file-record.ts";

const counter = new TermCounter();
parentPort?.on("message", (paths: string[]) => {
  // One string crosses between threads faster than many objects.
  parentPort?.postMessage(JSON.stringify(paths.map((path) => readForIndex(workerData.root, path, counter))));
});
