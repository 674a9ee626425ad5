import { existsSync } from "node:fs";
import { codeOf, messageOf, UserError } from "@librarian/base/errors";
import { isWritable } from "@librarian/base/files";
import { type Embedder, type EmbedderOptions, ProcessEmbedder } from "./embedder.ts";
import type { IndexVectors } from "./index-vectors.ts";
import { installedModel, layout, type Model } from "./model.ts";
import { VectorStore } from "./vector-store.ts";

export interface MeaningOptions {
  /** Where the runtime and the model are installed. */
  folder: string;
  /** Where to keep vectors. Until it exists and can be written, they are kept beside the model. */
  cache?: string;
  /** How long a search waits for the model before it goes by words alone, in milliseconds. */
  waitMs?: number;
  /** Stands in for the model's process. */
  embedder?: (options: EmbedderOptions) => Embedder;
}

/** The installed model, ready for use. A new session begins when the model or its vector store changes. */
export interface Session {
  model: Model;
  embedder: Embedder;
  store: VectorStore;
}

/** How many passages have their vectors. */
export interface Progress {
  embedded: number;
  total: number;
}

/** After a failure the model is left alone for this long. */
const REST_MS = 30_000;

/**
 * Search by meaning. One serves every index of a process: pass it to each `SearchIndex`. It costs nothing until it is
 * used, and it notices when a model is installed, replaced or removed.
 */
export class Meaning {
  readonly waitMs: number;
  private current?: Session;
  private failure?: { model: string; error: unknown; until: number };
  private closed = false;
  private indexes: WeakRef<IndexVectors>[] = [];

  constructor(private readonly options: MeaningOptions) {
    this.waitMs = options.waitMs ?? 3000;
  }

  /** The session to use now, or undefined when no model is installed. Throws when one is, but cannot be used. */
  session(): Session | undefined {
    const { folder, cache, embedder = (options) => new ProcessEmbedder(options) } = this.options;
    const paths = layout(folder);
    const model = !this.closed && existsSync(paths.record) ? installedModel(folder) : undefined;
    const home = model && (cache && isWritable(cache) ? cache : paths.model(model.id));
    if (this.current?.model.id !== model?.id || this.current?.store.folder !== home || this.current?.store.isGone) {
      this.end();
    }
    if (!model || !home) return undefined;
    if (this.failure?.model === model.id && Date.now() < this.failure.until) throw this.failure.error;
    this.current ??= {
      model,
      store: new VectorStore(home, model.id),
      embedder: embedder({ runtime: paths.runtime, model: paths.model(model.id), pooling: model.pooling }),
    };
    return this.current;
  }

  /** Reports that a session's model or store failed. */
  failed(session: Session, error: unknown): void {
    if (session !== this.current || codeOf(error)?.startsWith("SQLITE_BUSY")) return;
    const mended = session.store.discardIfDamaged(error);
    this.end();
    if (!mended) this.failure = { model: session.model.id, error, until: Date.now() + REST_MS };
  }

  /** Counts an index in `progress` and `embedAll` for as long as it is open. */
  serve(index: IndexVectors): void {
    this.indexes = [...this.openIndexes(), index].map((each) => new WeakRef(each));
  }

  /** How far the open indexes are embedded. */
  async progress(): Promise<Progress> {
    const sum = { embedded: 0, total: 0 };
    const session = this.session();
    if (!session) return sum;
    for (const index of this.openIndexes()) {
      const { embedded, total } = await index.progress(session);
      sum.embedded += embedded;
      sum.total += total;
    }
    return sum;
  }

  /** Embeds all that the open indexes hold, or waits for the process that is doing so. */
  async embedAll(onProgress: (progress: Progress) => void = () => {}): Promise<Progress> {
    try {
      for (;;) {
        const progress = await this.progress();
        onProgress(progress);
        if (progress.embedded === progress.total) return progress;
        for (const index of this.openIndexes()) index.embedSoon(0);
        await Bun.sleep(250);
      }
    } catch (error) {
      throw new UserError(`Embedding stopped: ${messageOf(error)}. Run \`librarian embeddings install\` again.`);
    }
  }

  close(): void {
    this.closed = true;
    this.end();
  }

  private openIndexes(): IndexVectors[] {
    return this.indexes.flatMap((each) => each.deref() ?? []).filter((index) => index.isOpen);
  }

  private end(): void {
    this.current?.embedder.close();
    this.current?.store.close();
    this.current = undefined;
  }
}
