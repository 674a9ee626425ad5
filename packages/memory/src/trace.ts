import { rmSync } from "node:fs";
import { namesIn } from "@librarian/base/files";
import { readPrivately, writePrivately } from "@librarian/base/private-files";
import { redact } from "@librarian/base/secrets/redact";
import { clip } from "@librarian/base/text";
import { gitIgnoredFolder, type KnowledgeBase, TRACES } from "@librarian/bundle";
import type { Backend, Harness, Usage } from "@librarian/harness";
import type { Step } from "@librarian/okf-mcp";

const KEPT_TRACES = 500;
const ID = /^[0-9a-z]+-[0-9a-z]+$/;

/** What one call did. */
export interface Trace {
  version: 1;
  id: string;
  /** `query`, `add`, `update`, `maintain`, `dream`, `chat`, ... */
  kind: string;
  input: string;
  startedAt: string;
  durationMs: number;
  /** `hot` when the first prompt was enough for an answer; `cache` when no worker ran. */
  layer: "cache" | "hot" | "deep";
  backend: Backend;
  model: string;
  /** The concepts that the first prompt held passages of. */
  given: string[];
  steps: Step[];
  /** The steps on one line. */
  notation: string;
  answer: string;
  /** As the harness counted it. */
  usage?: Usage;
  sessionId?: string;
  error?: string;
}

export type TraceSummary = Omit<Trace, "steps" | "answer"> & { stepCount: number };

/** Starts the clock on a call. The function that it returns ends the call, and stores and returns its trace. */
export function beginTrace(
  kb: KnowledgeBase,
  harness: Harness,
  kind: string,
  input: string,
): (outcome: Partial<Trace>) => Trace {
  const started = kb.now();
  const clock = performance.now();
  return (outcome) => {
    const trace: Trace = {
      version: 1,
      id: newTraceId(started),
      kind,
      input,
      startedAt: started.toISOString(),
      durationMs: Math.round(performance.now() - clock),
      layer: "deep",
      backend: harness.backend,
      model: harness.identity().model,
      given: [],
      steps: [],
      notation: notationOf(outcome.steps ?? []),
      answer: "",
      ...outcome,
    };
    saveTrace(kb.root, trace);
    return trace;
  };
}

/** Ids sort by time. */
export function newTraceId(now: Date): string {
  return `${now.getTime().toString(36).padStart(9, "0")}-${crypto.randomUUID().slice(0, 8)}`;
}

export function notationOf(steps: Step[]): string {
  const words = steps.map(({ tool, summary, paths, error }) => {
    const subject = tool === "search_knowledge" ? `${JSON.stringify(clip(summary, 60))} (${paths.length})` : paths[0];
    return [tool.replace(/_.*/, ""), subject, error && "(refused)"].filter(Boolean).join(" ");
  });
  return clip(words.join(" → ") || "no tools", 2000);
}

/**
 * Stores a trace without its secrets, and removes the oldest. It never throws, so that the traced call cannot fail
 * here.
 */
export function saveTrace(root: string, trace: Trace): void {
  const stored = JSON.stringify(trace, (_key, value) =>
    typeof value === "string" ? clip(redact(value).text, 20_000) : value,
  );
  try {
    writePrivately(`${gitIgnoredFolder(root, TRACES)}/${trace.id}.json`, stored);
    for (const id of traceIds(root).slice(KEPT_TRACES)) removeTrace(root, id);
  } catch {}
}

/** Adds an error to a stored trace. One that has been purged meanwhile stays gone. */
export function markTraceFailed(root: string, id: string, error: string): void {
  const trace = readTrace(root, id);
  if (trace) saveTrace(root, { ...trace, error });
}

export function readTrace(root: string, id: string): Trace | undefined {
  try {
    return ID.test(id) ? (JSON.parse(String(readPrivately(`${root}${TRACES}/${id}.json`))) ?? undefined) : undefined;
  } catch {
    return undefined;
  }
}

/** Newest first. */
export function listTraces(root: string, limit = KEPT_TRACES): TraceSummary[] {
  const traces = traceIds(root)
    .slice(0, limit)
    .flatMap((id) => readTrace(root, id) ?? []);
  return traces.map(({ steps, answer: _, ...trace }) => ({ ...trace, stepCount: steps.length }));
}

/** Removes the traces in which any text `isSecret`, and returns how many. */
export function purgeTraces(root: string, isSecret: (text: string) => boolean): number {
  const holdsSecret = (value: unknown): boolean =>
    typeof value === "string" ? isSecret(value) : value instanceof Object && Object.values(value).some(holdsSecret);
  // A trace that cannot be read is of no use, and may hold anything.
  const matching = traceIds(root).filter((id) => {
    const trace = readTrace(root, id);
    return !trace || holdsSecret(trace);
  });
  for (const id of matching) removeTrace(root, id);
  return matching.length;
}

function removeTrace(root: string, id: string): void {
  rmSync(`${root}${TRACES}/${id}.json`, { force: true });
}

function traceIds(root: string): string[] {
  const names = namesIn(root + TRACES).map((name) => name.replace(/\.json$/, ""));
  return names
    .filter((id) => ID.test(id))
    .sort()
    .reverse();
}
