import { within } from "@librarian/base/jobs";
import { clip } from "@librarian/base/text";
import type { Roster } from "../roster.ts";
import type { Tables } from "../tables.ts";
import type { Results } from "../types.ts";
import { addMeaning } from "./fusion.ts";
import type { Meaning, Progress, Session } from "./meaning.ts";
import { windowsOf } from "./windows.ts";

/** Adds meaning to a search's word scores, and says how far it could. */
export type Fuse = (scores: Float32Array, roster: Roster) => Results["meaning"];

/** What is loaded of one session's vectors, for one roster. */
interface Loaded {
  session: Session;
  roster: Roster;
  /** By slot, for the slots that have been looked up. */
  vectors: (Int8Array | undefined)[];
  /** The passages that have no vectors yet, oldest first. */
  missing: { slot: number; hash: number }[];
}

/** How many passages are looked up before other work gets a turn. */
const SLICE = 1000;
/** A search waits for this many passages to be embedded, so that it sees what was just written. */
const FEW = 32;
const QUERY_CHARS = 4000;

/** One index's vectors in memory, and the background work that fills in the missing ones. */
export class IndexVectors {
  private loaded?: Loaded;
  private asked?: { session: Session; text: string; vectors: Promise<Float32Array[]> };
  private working?: Promise<void>;
  private timer?: Timer;
  private due = Infinity;

  /** `roster` gives the index's roster as of now. */
  constructor(
    private readonly meaning: Meaning,
    private readonly tables: Tables,
    private readonly roster: () => Roster,
  ) {
    meaning.serve(this);
    this.embedSoon();
  }

  get isOpen(): boolean {
    return this.tables.isOpen;
  }

  /** Readies meaning for one search. It never fails, and it waits only so long. */
  async prepare(text: string): Promise<Fuse> {
    let session: Session | undefined;
    try {
      session = this.meaning.session();
    } catch {
      return () => "unavailable";
    }
    if (!session) return () => "off";
    const { embedder, model } = session;
    // A shelf may search several times for one request.
    if (this.asked?.session !== session || this.asked.text !== text) {
      const vectors = embedder.embed([model.queryPrefix + clip(text, QUERY_CHARS).toWellFormed()]);
      this.asked = { session, text, vectors };
    }
    let query: Float32Array | undefined;
    const asking = this.asked.vectors.then(
      ([vector]) => (query = vector),
      (error) => this.meaning.failed(session, error),
    );
    const ready = Promise.allSettled([asking, this.catchUp(session)]);
    await within(ready, { deadline: Date.now() + this.meaning.waitMs });
    return (scores, roster) => {
      if (!query) return "unavailable";
      const { loaded } = this;
      const vectors = loaded?.session === session && loaded.roster === roster ? loaded.vectors : [];
      return addMeaning(scores, roster, vectors, query, model) ? "used" : "partial";
    };
  }

  /** Starts embedding what is missing after a pause, in which more changes may come. */
  embedSoon(pauseMs = 1000): void {
    if (Date.now() + pauseMs >= this.due) return;
    clearTimeout(this.timer);
    this.due = Date.now() + pauseMs;
    this.timer = setTimeout(() => {
      this.due = Infinity;
      void this.work();
    }, pauseMs).unref();
  }

  async progress(session: Session): Promise<Progress> {
    const { roster, vectors } = await this.load(session);
    const embedded = vectors.reduce((count, packed, slot) => count + (packed && roster.owners[slot] ? 1 : 0), 0);
    return { embedded, total: roster.passages };
  }

  private async catchUp(session: Session): Promise<void> {
    const { missing } = await this.load(session).catch((error) => this.fail(session, error));
    if (missing.length > FEW) this.embedSoon(this.retryMs());
    else if (missing.length > 0) await this.work();
  }

  private work(): Promise<void> {
    this.working ??= this.embedMissing()
      // The failure is on record, and the next search or change tries again.
      .catch(() => {})
      .finally(() => (this.working = undefined));
    return this.working;
  }

  private async embedMissing(): Promise<void> {
    const session = this.isOpen ? this.meaning.session() : undefined;
    if (!session) return;
    try {
      if ((await this.load(session)).missing.length === 0) return;
      using lock = session.store.tryEmbeddingLock();
      const loaded = await this.recheck(session);
      if (!lock) {
        if (loaded.missing.length > 0) this.embedSoon(this.retryMs());
        return;
      }
      while (await this.embedNewest(session));
      session.store.prune();
    } catch (error) {
      this.fail(session, error);
    }
  }

  /** Embeds one passage, and says whether there was one. */
  private async embedNewest(session: Session): Promise<boolean> {
    const { roster, vectors, missing } = await this.load(session);
    const next = missing.at(-1);
    if (!next) return false;
    const { store, embedder, model } = session;
    const passage = this.tables.storedPassage(roster.keys[next.slot] as number);
    if (passage?.hash === next.hash) {
      const texts = windowsOf(passage).map((window) => model.passagePrefix + window);
      vectors[next.slot] = store.get([next.hash])[0] ?? store.put(next.hash, await embedder.embed(texts));
    }
    missing.splice(missing.lastIndexOf(next), 1);
    return true;
  }

  /** Looks up the vectors of the passages that are new since the last time. */
  private async load(session: Session): Promise<Loaded> {
    for (; ; await Bun.sleep(0)) {
      const roster = this.roster();
      if (this.loaded?.session !== session || this.loaded.roster !== roster) {
        this.loaded = { session, roster, vectors: [], missing: [] };
      }
      const { vectors, missing } = this.loaded;
      const keys = roster.keys.slice(vectors.length, vectors.length + SLICE);
      const hashes = this.tables.hashes(keys);
      const found = session.store.get(hashes.map((hash) => hash ?? 0));
      for (const [at, hash] of hashes.entries()) {
        if (hash !== undefined && !found[at]) missing.push({ slot: vectors.length, hash });
        vectors.push(found[at]);
      }
      if (vectors.length === roster.keys.length) return this.loaded;
    }
  }

  /** Takes up the vectors that other processes have made meanwhile. */
  private async recheck(session: Session): Promise<Loaded> {
    const loaded = await this.load(session);
    for (let from = 0; from < loaded.missing.length; from += SLICE) {
      if (from > 0) await Bun.sleep(0);
      const some = loaded.missing.slice(from, from + SLICE);
      const found = session.store.get(some.map(({ hash }) => hash));
      for (const [at, { slot }] of some.entries()) loaded.vectors[slot] = found[at];
    }
    loaded.missing = loaded.missing.filter(({ slot }) => !loaded.vectors[slot]);
    return loaded;
  }

  /** The more is missing, the longer a recheck takes, so the rarer it is. */
  private retryMs(): number {
    return 250 + (this.loaded?.missing.length ?? 0) / 5;
  }

  private fail(session: Session, error: unknown): never {
    // A database that its owner has closed says nothing about the model.
    if (this.isOpen) this.meaning.failed(session, error);
    throw error;
  }
}
