import type { Embedder } from "./embedder.ts";
import type { Model } from "./model.ts";
import type { VectorStore } from "./vector-store.ts";

/** The installed model, ready for use. A new session begins when the model or its vector store changes. */
export interface ModelSession {
  model: Model;
  embedder: Embedder;
  store: VectorStore;
}

/** How many passages have their vectors. */
export interface Progress {
  embedded: number;
  total: number;
}

/** What an index needs of `Meaning`. */
export interface Sessions {
  /** How long a search waits for the model, in milliseconds. */
  readonly waitMs: number;
  session(): ModelSession | undefined;
  failed(session: ModelSession, error: unknown): void;
}
