/** A turn of a past conversation that may hold a lesson. */
export interface Excerpt {
  /** A hash that is the same wherever its words are repeated in its project. */
  key: string;
  /** The turn's name: `conversation:` and a hash. */
  path: string;
  kind: "correction" | "preference" | "decision" | "fact" | "fix";
  client: string;
  project?: string;
  at: string;
  /** The only words that a lesson may quote. */
  text: string;
}

/** What learning needs. It is given only when a person has turned learning on. */
export interface LearnOptions {
  /** The clients whose conversations a worker may see. The default is the worker's own. */
  clients?: string[];
  /** The excerpts since a time, newest first. */
  excerptsSince(since: string): Promise<Excerpt[]>;
}
