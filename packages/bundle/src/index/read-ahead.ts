import { Worker } from "node:worker_threads";
import type { FileRecord } from "./file-record.ts";

/**
 * Reads files for the index on a second thread, while this one answers calls or writes the files before them.
 * A thread that fails returns no records, and the caller reads the files itself.
 */
export class ReadAhead {
  private readonly thread: Worker;
  private readonly waiting: ((json: string) => void)[] = [];
  private ended = false;

  /** `program` is `read-ahead-main.ts`, or its build. */
  constructor(program: string, root: string) {
    this.thread = new Worker(program, { workerData: { root } });
    this.thread.on("message", (json: string) => this.waiting.shift()?.(json));
    this.thread.on("error", () => this.close());
    this.thread.on("exit", () => this.close());
  }

  /** Queues files. The function that it returns waits for their records, in the order of the paths. */
  ask(paths: string[]): () => Promise<FileRecord[]> {
    if (this.ended) return async () => [];
    const reply = new Promise<string>((resolve) => this.waiting.push(resolve));
    this.thread.postMessage(paths);
    return async () => JSON.parse(await reply);
  }

  close(): void {
    if (!this.ended) void this.thread.terminate();
    this.ended = true;
    for (const resolve of this.waiting.splice(0)) resolve("[]");
  }
}
