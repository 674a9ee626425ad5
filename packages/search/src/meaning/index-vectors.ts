import { within } from "@librarian/base/jobs";
import { clip } from "@librarian/base/text";
import type { SlotTable } from "../slot-table.ts";
import type { Tables } from "../tables.ts";
import type { ModelSession, Progress, Sessions } from "./session.ts";
import type { PassageVectors, QueryComparer } from "./source.ts";
import { textsToEmbed } from "./texts-to-embed.ts";
import { highestCosine } from "./vector-bytes.ts";

/** What is loaded of one session's vectors, for one slot table. */
interface LoadedVectors {
  session: ModelSession;
  slotTable: SlotTable;
  /** By slot, for the slots that have been looked up. */
  vectors: (Int8Array | undefined)[];
  /** The passages that have no vectors yet, oldest first. */
  missing: { slot: number; hash: number }[];
}

/** How many passages are looked up before other work gets a turn. */
const LOOKUP_BATCH = 1000;
/** When at most this many passages lack vectors, a search waits for them, so that it sees what was just written. */
const MAX_AWAITED = 32;
const QUERY_CHARS = 4000;

/** One index's vectors in memory, and the background work that fills in the missing ones. */
export class IndexVectors implements PassageVectors {
  private loaded?: LoadedVectors;
  private lastQuery?: { session: ModelSession; text: string; vectors: Promise<Float32Array[]> };
  private embedding?: Promise<void>;
  private timer?: Timer;
  private timerDueAt = Infinity;

  /** `slotTable` returns the index's current slot table. */
  constructor(
    private readonly meaning: Sessions,
    private readonly tables: Tables,
    private readonly slotTable: () => SlotTable,
  ) {
    this.embedSoon();
  }

  get isOpen(): boolean {
    return this.tables.isOpen;
  }

  /** Waits at most `meaning.waitMs` for the model. */
  async prepare(text: string): Promise<QueryComparer> {
    let session: ModelSession | undefined;
    try {
      session = this.meaning.session();
    } catch {
      return () => "unavailable";
    }
    if (!session) return () => "off";
    const { embedder, model } = session;
    // One request may search several times with the same text, so the last query's vector is kept.
    if (this.lastQuery?.session !== session || this.lastQuery.text !== text) {
      const clipped = clip(text, QUERY_CHARS).toWellFormed();
      const vectors = embedder.embed([model.queryPrefix + clipped], "query");
      this.lastQuery = { session, text, vectors };
    }
    let query: Float32Array | undefined;
    const embeddingQuery = this.lastQuery.vectors.then(
      ([vector]) => (query = vector),
      (error) => this.meaning.failed(session, error),
    );
    const ready = Promise.allSettled([embeddingQuery, this.catchUp(session)]);
    await within(ready, { deadline: Date.now() + this.meaning.waitMs });
    return (slotTable) => {
      const vector = query;
      if (!vector) return "unavailable";
      const { loaded } = this;
      const vectors = loaded?.session === session && loaded.slotTable === slotTable ? loaded.vectors : [];
      return (slot) => {
        const windows = vectors[slot];
        return windows && Math.max(0, (highestCosine(windows, vector) - model.baseline) / (1 - model.baseline));
      };
    };
  }

  /** Starts embedding what is missing after a pause, in which more changes may come. */
  embedSoon(pauseMs = 1000): void {
    if (Date.now() + pauseMs >= this.timerDueAt) return;
    clearTimeout(this.timer);
    this.timerDueAt = Date.now() + pauseMs;
    this.timer = setTimeout(() => {
      this.timerDueAt = Infinity;
      void this.startEmbedding();
    }, pauseMs).unref();
  }

  async progress(session: ModelSession): Promise<Progress> {
    const { slotTable, vectors } = await this.load(session);
    const embedded = vectors.reduce((count, packed, slot) => count + (packed && slotTable.owners[slot] ? 1 : 0), 0);
    return { embedded, total: slotTable.passages };
  }

  private async catchUp(session: ModelSession): Promise<void> {
    const { missing } = await this.load(session).catch((error) => this.fail(session, error));
    if (missing.length > MAX_AWAITED) this.embedSoon(this.retryMs());
    else if (missing.length > 0) await this.startEmbedding();
  }

  private startEmbedding(): Promise<void> {
    this.embedding ??= this.embedMissing()
      // `Meaning` has recorded the failure, and the next search or change tries again.
      .catch(() => {})
      .finally(() => (this.embedding = undefined));
    return this.embedding;
  }

  private async embedMissing(): Promise<void> {
    const session = this.isOpen ? this.meaning.session() : undefined;
    if (!session) return;
    try {
      const { missing } = await this.load(session);
      if (missing.length === 0) return;
      using lock = session.store.tryEmbeddingLock();
      const loaded = await this.recheck(session);
      if (!lock) {
        if (loaded.missing.length > 0) this.embedSoon(this.retryMs());
        return;
      }
      let more = true;
      while (more) more = await this.embedNewest(session);
      session.store.prune();
    } catch (error) {
      this.fail(session, error);
    }
  }

  /** Embeds one passage, and says whether there was one. */
  private async embedNewest(session: ModelSession): Promise<boolean> {
    const { slotTable, vectors, missing } = await this.load(session);
    const next = missing.at(-1);
    if (!next) return false;
    const { store, embedder, model } = session;
    const passage = this.tables.storedPassage(slotTable.keys[next.slot] as number);
    if (passage?.hash === next.hash) {
      const texts = textsToEmbed(passage).map((window) => model.passagePrefix + window);
      const [stored] = store.get([next.hash]);
      vectors[next.slot] = stored ?? store.put(next.hash, await embedder.embed(texts, "passage"));
    }
    missing.splice(missing.lastIndexOf(next), 1);
    return true;
  }

  /** Looks up the vectors of the passages that are new since the last time. */
  private async load(session: ModelSession): Promise<LoadedVectors> {
    for (;;) {
      const slotTable = this.slotTable();
      if (this.loaded?.session !== session || this.loaded.slotTable !== slotTable) {
        this.loaded = { session, slotTable, vectors: [], missing: [] };
      }
      const { vectors, missing } = this.loaded;
      const keys = slotTable.keys.slice(vectors.length, vectors.length + LOOKUP_BATCH);
      const hashes = this.tables.hashes(keys);
      const found = session.store.get(hashes.map((hash) => hash ?? 0));
      for (const [at, hash] of hashes.entries()) {
        if (hash !== undefined && !found[at]) missing.push({ slot: vectors.length, hash });
        vectors.push(found[at]);
      }
      if (vectors.length === slotTable.keys.length) return this.loaded;
      await Bun.sleep(0);
    }
  }

  /** Loads the vectors that other processes have made meanwhile. */
  private async recheck(session: ModelSession): Promise<LoadedVectors> {
    const loaded = await this.load(session);
    for (let from = 0; from < loaded.missing.length; from += LOOKUP_BATCH) {
      if (from > 0) await Bun.sleep(0);
      const some = loaded.missing.slice(from, from + LOOKUP_BATCH);
      const found = session.store.get(some.map(({ hash }) => hash));
      for (const [at, { slot }] of some.entries()) loaded.vectors[slot] = found[at];
    }
    loaded.missing = loaded.missing.filter(({ slot }) => !loaded.vectors[slot]);
    return loaded;
  }

  /** The pause before the next recheck. It grows with the number of missing passages, as the cost of a recheck does. */
  private retryMs(): number {
    return 250 + (this.loaded?.missing.length ?? 0) / 5;
  }

  private fail(session: ModelSession, error: unknown): never {
    // An error that comes from a closed index is not a failure of the model.
    if (this.isOpen) this.meaning.failed(session, error);
    throw error;
  }
}
