import { deserialize } from "bun:jsc";
import { tmpdir } from "node:os";
import type { Embedder, TextKind } from "../embedder.ts";
import { installPaths, type Model } from "../model.ts";
import { socketOf } from "./address.ts";
import type { Reply, Request } from "./messages.ts";

/** A service that does not answer is started again after this long, up to `STARTS` times. */
const START_MS = 3000;
const STARTS = 5;
const POLL_MS = 25;

/** Nothing listens, or the service ended before it replied. */
export class ServiceDownError extends Error {
  constructor() {
    super("the embedding service does not start");
  }
}

/** Talks to the one service that runs a model for all of a user's processes. A request keeps no process alive. */
export class ServiceClient implements Embedder {
  private closed = false;
  private readonly modelFolder: string;
  private readonly command: string[];

  /** `model` is installed in `folder`. `service` is the command that runs `service-main.ts`, or its build. */
  constructor(folder: string, model: Model, service: string[]) {
    this.modelFolder = installPaths(folder).model(model.id);
    this.command = [...service, folder];
  }

  embed(texts: string[], kind: TextKind): Promise<Float32Array[]> {
    return this.ask({ texts, kind });
  }

  /** Sends a request, and starts the service if it is down. */
  async ask<Value>(request: Request): Promise<Value> {
    let starts = 0;
    let nextStartAt = 0;
    for (;;) {
      try {
        return await this.askIfUp<Value>(request);
      } catch (error) {
        if (!(error instanceof ServiceDownError) || this.closed) throw error;
        if (performance.now() >= nextStartAt) {
          if (starts === STARTS) throw error;
          this.start();
          starts++;
          nextStartAt = performance.now() + START_MS;
        }
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS).unref());
    }
  }

  /** Sends a request. Throws a `ServiceDownError` at once when the service is down. */
  async askIfUp<Value>(request: Request): Promise<Value> {
    const socket = socketOf(this.modelFolder);
    if (!socket) throw new ServiceDownError();
    const { connect } = await import("node:net");
    const chunks: Buffer[] = [];
    await new Promise((resolve) => {
      const connection = connect(socket, () => connection.unref().write(`${JSON.stringify(request)}\n`));
      connection.on("data", (chunk: Buffer) => chunks.push(chunk));
      connection.on("error", resolve).on("close", resolve);
    });
    if (chunks.length === 0) throw new ServiceDownError();
    const reply: Reply<Value> = deserialize(Buffer.concat(chunks));
    if ("error" in reply) throw new Error(reply.error);
    return reply.value;
  }

  /** The service goes on for the other processes. */
  close(): void {
    this.closed = true;
  }

  /** Several processes may do this at once. All but one of the services then exit, before they load anything. */
  private start(): void {
    const env = { TMPDIR: tmpdir() };
    Bun.spawn(this.command, { cwd: "/", env, stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
  }
}
