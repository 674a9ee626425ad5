/** A stretch of a document that is ranked on its own. */
export interface Passage {
  /** The nearest heading above it, or "". */
  heading: string;
  text: string;
  /** Where `text` starts in the source text. */
  offset: number;
}

export interface SearchDocument {
  id: string;
  /** A document with several names has one on each line. */
  title: string;
  description?: string;
  tags?: string[];
  /** Exact-match keys for filters and boosts, such as `type:runbook`. They are not searched. */
  labels?: string[];
  /** Multiplies the score. The default is 1. */
  weight?: number;
  /** May be empty: the document is then found by its title, description and tags. */
  passages: Passage[];
}

/** Which documents take part, decided before ranking. An empty list sets no condition. */
export interface Filter {
  /** Every one of these labels. A list stands for any one of its labels. */
  all?: (string | string[])[];
  /** At least one of these labels. */
  any?: string[];
  /** None of these labels. */
  none?: string[];
  /** None of these ids. */
  exclude?: string[];
  /** Only these ids. Unlike the other lists, an empty one takes nothing. */
  ids?: string[];
}

export interface Query {
  /** Plain text. Nothing in it is query syntax. */
  text: string;
  filter?: Filter;
  /** The most hits to return. */
  limit: number;
  /** The most hits from one document, each under a distinct heading. The default is 1; `Infinity` is allowed. */
  perDocument?: number;
  /** Multiplies the score of documents that carry a label. */
  boost?: { label: string | string[]; factor: number }[];
  /** Raises a passage that holds the words of a short query in a row. */
  favourPhrase?: boolean;
  /** How many of its document's best passages each hit brings, for `chooseEvidence`. */
  context?: number;
  /** Another index's statistics for this text. Scores are then as if one index held both, and can be compared. */
  beside?: Statistics;
}

/** What an index holds in all, and how many of its passages hold each term of a query. */
export interface Statistics {
  documents: number;
  passages: number;
  words: number;
  holding: Map<string, number>;
}

export interface Hit extends Passage {
  id: string;
  /** Above zero, higher is better. Comparable within one result, or with `Query.beside`. */
  score: number;
  /** From 0 for unrelated texts to 1 for the same text, when meaning was used. Comparable between results. */
  similarity?: number;
  /** What `Query.context` asks for, and the document's first passage, in order. `share` is 1 for the best of them. */
  context: (Passage & { share: number })[];
}

export interface Results {
  hits: Hit[];
  /**
   * `partial`: some passages are not embedded yet. `off`: no model is installed.
   * `unavailable`: one is installed, but it is still loading or it failed.
   */
  meaning: "used" | "partial" | "off" | "unavailable";
}

/** How many passages an index has, and how many of them hold each of some terms. */
export interface Frequencies {
  passages: number;
  holding: number[];
}
