import type { Tool } from "@librarian/base/mcp/tool";
import type { Concept, Draft } from "@librarian/bundle";
import type * as z from "zod";

/** One call of a private tool, as a trace keeps it. */
export interface Step {
  tool: string;
  /** What was asked for: a query, a path, a log summary. */
  summary: string;
  /** The concepts that were found, read or written. */
  paths: string[];
  write: boolean;
  startedAt: string;
  durationMs: number;
  /** The refusal that the worker got, if it got one. */
  error?: string;
}

/** A worker's word that these concepts hold an inbox note. */
export interface Filed {
  note: string;
  into: string[];
}

/** What one run adds to the rules of every worker. A check refuses by throwing a `UserError` for the worker to read. */
export interface RunRules {
  /** Before an existing concept is changed, moved or deleted. */
  checkEdit?(concept: Concept): void;
  /** In place of deleting an inbox note. Without it, no note may be deleted. */
  removeNote?(path: string): Promise<void>;
  /** Before `finish` ends the turn. */
  checkFinish?(filed: Filed[]): Promise<void>;
}

/** What a private tool works on. It notes in `step` what it did. */
export interface Call {
  draft: Draft;
  rules: RunRules;
  /** The writes that failed since the last `finish`. */
  failedWrites: string[];
  step: Pick<Step, "summary" | "paths">;
  /** How far each concept has been read from its start, without a gap. */
  readTo: Map<Concept["path"], number>;
}

export function privateTool<Shape extends z.ZodRawShape>(tool: Tool<Call, Shape>): Tool<Call> {
  return tool;
}
