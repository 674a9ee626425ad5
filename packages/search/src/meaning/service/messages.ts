// One connection carries one request, as a line of JSON, and then its reply, in Bun's own serialisation.
import type { TextKind } from "../embedder.ts";

export interface EmbedRequest {
  texts: string[];
  kind: TextKind;
}

export interface CompareRequest {
  query: string;
  /** The SQLite file of a search index. Its vectors are in the same folder. */
  index: string;
}

/** A query's similarity to each passage of an index. */
export interface Comparison {
  /** That of the index's tables. */
  identity: string;
  /** The passages' keys, ascending. */
  keys: Float64Array;
  /** In the order of `keys`. NaN for a passage that has no vectors yet. */
  similarities: Float32Array;
}

export type Request = EmbedRequest | CompareRequest;
export type Reply<Value> = { value: Value } | { error: string };
