import { serialize } from "bun:jsc";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { messageOf } from "@librarian/base/errors";
import { tryLock } from "@librarian/base/lock";
import { entriesIn, writePrivately } from "@librarian/base/private-files";
import { socketFolder } from "@librarian/base/socket-folder";
import { type Embedder, ProcessEmbedder, type TextKind } from "../embedder.ts";
import { installedModel, installPaths, type Model } from "../model.ts";
import { serviceFiles, socketOf } from "./address.ts";
import { HeldIndex } from "./held-index.ts";
import type { CompareRequest, Comparison, Reply, Request } from "./messages.ts";

/** The service ends after this long without work, which gives back its memory. */
const IDLE_MS = 10 * 60_000;
const CHECK_MS = 1000;
/** How long a comparison waits for the model and for vectors that are still loading. */
const COMPARE_WAIT_MS = 200;

/**
 * Serves the model installed in `folder` until it is idle, removed or replaced. Returns at once when there is no model,
 * or another process serves it.
 */
export async function serveModel(folder: string, idleMs = IDLE_MS): Promise<void> {
  const model = installedModel(folder);
  if (!model) return;
  const modelFolder = installPaths(folder).model(model.id);
  const files = serviceFiles(modelFolder);
  const release = tryLock(files.lock);
  if (!release) return;
  using cleanUp = new DisposableStack();
  cleanUp.defer(release);

  const stale = socketOf(modelFolder);
  if (stale) removeSocket(stale);
  const socket = join(socketFolder(), "model.sock");
  const service = cleanUp.use(new Service(folder, model));
  const listener = createServer((connection) => service.serve(connection));
  await once(listener.listen(socket), "listening");
  cleanUp.defer(() => {
    listener.close();
    removeSocket(socket);
  });
  writePrivately(files.address, socket);
  while (socketOf(modelFolder) === socket && Date.now() < service.lastUsedAt + idleMs) {
    await Bun.sleep(CHECK_MS);
    service.closeDeletedIndexes();
  }
}

function removeSocket(socket: string): void {
  rmSync(socket, { force: true });
  if (entriesIn(dirname(socket)).length === 0) rmSync(dirname(socket), { recursive: true, force: true });
}

/** Answers the requests. */
class Service implements Disposable {
  lastUsedAt = Date.now();
  private readonly embedder: Embedder;
  private readonly indexes = new Map<string, HeldIndex>();
  private isLoaded = false;

  constructor(
    private readonly folder: string,
    model: Model,
  ) {
    const paths = installPaths(folder);
    this.embedder = new ProcessEmbedder({ ...model, runtime: paths.runtime, model: paths.model(model.id) });
  }

  serve(connection: Socket): void {
    let line = "";
    connection.setEncoding("utf8");
    connection.on("error", () => connection.destroy());
    connection.on("data", async (chunk) => {
      line += chunk;
      if (line.endsWith("\n")) connection.end(serialize(await this.answer(line), { binaryType: "nodebuffer" }));
    });
  }

  /** What `forget` has deleted must not live on in an open file. */
  closeDeletedIndexes(): void {
    for (const [file, index] of this.indexes) {
      if (!index.isGone) continue;
      index.close();
      this.indexes.delete(file);
    }
  }

  [Symbol.dispose](): void {
    for (const index of this.indexes.values()) index.close();
    this.embedder.close();
  }

  private async answer(line: string): Promise<Reply<unknown>> {
    this.lastUsedAt = Date.now();
    try {
      const request: Request = JSON.parse(line);
      return { value: await ("texts" in request ? this.embed(request.texts, request.kind) : this.compare(request)) };
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  private async embed(texts: string[], kind: TextKind): Promise<Float32Array[]> {
    this.lastUsedAt = Date.now();
    try {
      const vectors = await this.embedder.embed(texts, kind);
      this.isLoaded = true;
      return vectors;
    } catch (error) {
      // The next request loads the model afresh.
      this.embedder.close();
      this.isLoaded = false;
      throw error;
    }
  }

  /** While the model is loading, this begins to load the index's vectors too, and answers at once with nothing. */
  private async compare({ query, index: file }: CompareRequest): Promise<Comparison | undefined> {
    this.closeDeletedIndexes();
    const embedder = (): Embedder => ({ embed: (texts, kind) => this.embed(texts, kind), close() {} });
    const index =
      this.indexes.get(file) ?? new HeldIndex(file, { folder: this.folder, waitMs: COMPARE_WAIT_MS, embedder });
    this.indexes.set(file, index);
    const comparison = index.compare(query);
    if (this.isLoaded) return comparison;
    comparison.catch(() => {});
    return undefined;
  }
}
