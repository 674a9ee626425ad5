import { existsSync } from "node:fs";
import { join } from "node:path";
import { writePrivately } from "@librarian/base/private-files";
import type { Subprocess } from "bun";
import program from "./embedder-process.ts" with { type: "text" };
import type { EmbeddingSettings } from "./model.ts";

/** A query that is too long for the model is cut. A passage that is too long gets several vectors. */
export type TextKind = "query" | "passage";

/** Turns texts into unit vectors. */
export interface Embedder {
  embed(texts: string[], kind: TextKind): Promise<Float32Array[]>;
  close(): void;
}

export interface EmbedderOptions extends Pick<EmbeddingSettings, "pooling" | "maxTokens"> {
  /** The folder that holds the runtime's packages. */
  runtime: string;
  /** The folder that holds `model.onnx` and the tokenizer's files. */
  model: string;
}

type Reply = { number: number; vectors?: Float32Array[]; error?: string };

/** The most tokens that a model reads at once. Small models blur longer texts. */
const MAX_TOKENS = 256;
/** A request that has had no answer for this long ends the process. */
const STUCK_MS = 2 * 60_000;

/**
 * Runs the model in a process of its own, started when needed. Native code can then neither block nor crash the
 * caller. The child does not keep its parent running, and ends with it.
 */
export class ProcessEmbedder implements Embedder {
  private child?: Subprocess;
  private readonly waiting = new Map<number, PromiseWithResolvers<Float32Array[]>>();
  private requests = 0;
  private timer?: Timer;

  constructor(private readonly options: EmbedderOptions) {}

  async embed(texts: string[], kind: TextKind): Promise<Float32Array[]> {
    this.child ??= this.start();
    const request = Promise.withResolvers<Float32Array[]>();
    this.requests++;
    this.child.send({ number: this.requests, texts, kind });
    this.waiting.set(this.requests, request);
    if (this.waiting.size === 1) this.restartTimer();
    return request.promise;
  }

  close(reason = "it was closed"): void {
    clearTimeout(this.timer);
    this.child?.kill("SIGKILL");
    this.child = undefined;
    for (const { reject } of this.waiting.values()) reject(new Error(reason));
    this.waiting.clear();
  }

  private start(): Subprocess {
    const { runtime, model, pooling, maxTokens = MAX_TOKENS } = this.options;
    const tokens = Math.min(maxTokens, MAX_TOKENS);
    const script = join(runtime, `embedder-${Bun.hash(program).toString(16)}.ts`);
    if (!existsSync(script)) writePrivately(script, program);
    const flags = ["--no-env-file", "--config=/dev/null", "--no-install", "--smol"];
    const child = Bun.spawn([process.execPath, ...flags, script, model, pooling, String(tokens)], {
      cwd: runtime,
      env: { DO_NOT_TRACK: "1" },
      stdio: ["ignore", "ignore", "ignore"],
      ipc: (reply: Reply) => this.receive(reply),
      onExit: (ended, code) => {
        if (ended === this.child) this.close(`its process ended with ${ended.signalCode ?? `status ${code}`}`);
      },
    });
    child.unref();
    return child;
  }

  private receive({ number, vectors, error }: Reply): void {
    const request = this.waiting.get(number);
    if (!request) return;
    this.waiting.delete(number);
    if (vectors) request.resolve(vectors);
    else request.reject(new Error(error));
    this.restartTimer();
  }

  private restartTimer(): void {
    clearTimeout(this.timer);
    if (this.waiting.size === 0) return;
    this.timer = setTimeout(() => this.close(`it gave no answer in ${STUCK_MS / 1000} s`), STUCK_MS).unref();
  }
}
