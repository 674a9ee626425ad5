import type { Concept, Corpus } from "./corpus.ts";

/** A program to start, with its whole environment. */
export interface Launch {
  command: string[];
  env: Record<string, string>;
}

export type ToolCall = [name: string, args: Record<string, unknown>];

/** A memory server under test. */
export interface System {
  name: string;
  /** Installs or builds it, and returns its version and runtime. Throws when this machine cannot have it. */
  install(): Promise<string>;
  /** Writes the corpus in the system's own format under `home`, an empty folder that is also its HOME. */
  prepare(home: string, corpus: Corpus): Prepared;
}

export interface Prepared {
  server: Launch;
  /** What builds the first index: a command, or the server as it starts. Absent when there is no index. */
  indexer?: Launch | "server";
  search(query: string): ToolCall;
  add?(concept: Concept): ToolCall;
  status?: ToolCall;
  /** The command that answers a prompt's hook event on its standard input. */
  hook?: Launch;
}

/** The rows that can be asked for. */
export const ROWS = [
  "start",
  "hook",
  "index",
  "search",
  "add",
  "status",
  "cached",
  "memory",
  "windows",
  "deep",
  "cost",
] as const;
export type Row = (typeof ROWS)[number];

/** Milliseconds, or megabytes for `memory`. */
export interface Figure {
  median: number;
  /** The quartiles. */
  low: number;
  high: number;
  samples: number;
}

/** What was measured of one system at one size. */
export interface Result {
  system: string;
  size: number;
  figures: Partial<Record<Row, Figure>>;
  /** The share of searches whose result held the concept that the words came from. */
  found?: number;
  /** Why some figures are missing. */
  stopped?: string;
}

/** A query that goes to a worker, beside a turn of the same harness with no Librarian around it. */
/** The model requests that one call took, and their characters in all. */
export interface Cost {
  requests: number;
  chars: number;
}

export interface CostResult {
  harness: string;
  size: number;
  note: Cost;
  question: Cost;
}

export interface DeepResult {
  harness: string;
  size: number;
  bare: Figure;
  cold: Figure;
  waiting: Figure;
}

/** What one change cost all the servers on a bundle. */
export interface WindowsCost {
  processorMs: number;
  /** The slowest of the searches, one a server, that were made straight after the change. */
  longestWaitMs: number;
}

export interface WindowsResult {
  size: number;
  change: string;
  one: WindowsCost;
  twelve: WindowsCost;
}
