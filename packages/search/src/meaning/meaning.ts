import { existsSync } from "node:fs";
import { codeOf, messageOf, UserError } from "@librarian/base/errors";
import { isWritable } from "@librarian/base/files";
import type { SlotTable } from "../slot-table.ts";
import type { Tables } from "../tables.ts";
import type { Embedder } from "./embedder.ts";
import { IndexVectors } from "./index-vectors.ts";
import { installedModel, installPaths, type Model } from "./model.ts";
import type { ModelSession, Progress, Sessions } from "./session.ts";
import type { MeaningSource, PassageVectors } from "./source.ts";
import { VectorStore } from "./vector-store.ts";

export type { Progress };

export interface MeaningOptions {
  /** Where the runtime and the model are installed. */
  folder: string;
  /** Where to keep vectors. Until it exists and can be written, they are kept beside the model. */
  cache?: string;
  /** How long a search waits for the model before it goes by words alone, in milliseconds. */
  waitMs?: number;
  /** Gives access to a model: a `ServiceClient`, outside the service and tests. */
  embedder: (folder: string, model: Model) => Embedder;
}

/** After a failure, the model is not tried again for this long. */
const RETRY_AFTER_MS = 30_000;

/**
 * Search by meaning. Make one per process and pass it to each `SearchIndex`. It costs nothing until it is
 * used, and it notices when a model is installed, replaced or removed.
 */
export class Meaning implements MeaningSource, Sessions {
  readonly waitMs: number;
  private current?: ModelSession;
  private failure?: { model: string; error: unknown; until: number };
  private closed = false;
  private indexes: WeakRef<IndexVectors>[] = [];

  constructor(private readonly options: MeaningOptions) {
    this.waitMs = options.waitMs ?? 3000;
  }

  /** The session to use now, or undefined when no model is installed. Throws when one is, but cannot be used. */
  session(): ModelSession | undefined {
    const { folder, cache, embedder } = this.options;
    const paths = installPaths(folder);
    const model = !this.closed && existsSync(paths.record) ? installedModel(folder) : undefined;
    const storeFolder = model && (cache && isWritable(cache) ? cache : paths.model(model.id));
    const changed = this.current?.model.id !== model?.id || this.current?.store.folder !== storeFolder;
    if (changed || this.current?.store.isGone) this.endSession();
    if (!model || !storeFolder) return undefined;
    if (this.failure?.model === model.id && Date.now() < this.failure.until) throw this.failure.error;
    this.current ??= {
      model,
      store: new VectorStore(storeFolder, model.id),
      embedder: embedder(folder, model),
    };
    return this.current;
  }

  /** Reports that a session's model or store failed. */
  failed(session: ModelSession, error: unknown): void {
    if (session !== this.current || codeOf(error)?.startsWith("SQLITE_BUSY")) return;
    const wasDamaged = session.store.discardIfDamaged(error);
    this.endSession();
    if (!wasDamaged) this.failure = { model: session.model.id, error, until: Date.now() + RETRY_AFTER_MS };
  }

  /** The index counts in `progress` and `embedAll` for as long as it is open. */
  vectorsOf(tables: Tables, slotTable: () => SlotTable): PassageVectors {
    const index = new IndexVectors(this, tables, slotTable);
    this.indexes = [...this.openIndexes(), index].map((each) => new WeakRef(each));
    return index;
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
    this.endSession();
  }

  private openIndexes(): IndexVectors[] {
    return this.indexes.flatMap((each) => each.deref() ?? []).filter((index) => index.isOpen);
  }

  private endSession(): void {
    this.current?.embedder.close();
    this.current?.store.close();
    this.current = undefined;
  }
}
