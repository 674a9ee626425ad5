import { messageOf } from "@librarian/base/errors";
import { tryLock } from "@librarian/base/lock";
import { clip, oneLine, plural } from "@librarian/base/text";
import { stateFolder } from "@librarian/bundle";
import { PendingError, pendingProposals } from "@librarian/bundle/proposals";
import { type ImportSource, type Strategy, stageImport } from "@librarian/bundle/transfer";
import { Cron } from "croner";
import { readBudget } from "../budget.ts";
import { checkAndRedact, redactionNote, refuseInsideWorker } from "../input.ts";
import { learn, nextExcerpts } from "../learn/learn.ts";
import type { Excerpt, LearnOptions } from "../learn/types.ts";
import { saveTrace, type Trace } from "../trace.ts";
import type { Memory } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { batchOf } from "./batch.ts";
import { consolidate, heldPaths } from "./consolidate.ts";
import { Declined } from "./declined.ts";
import { guidedEdit } from "./guided.ts";
import { planRevision } from "./revise.ts";
import { SignalFinder } from "./signals.ts";
import type {
  DreamRun,
  DreamStatus,
  Guidance,
  Outcome,
  Progress,
  Schedule,
  SendBack,
  Signal,
  SilencedSignal,
  Watch,
} from "./types.ts";

const NO_EXPIRY_MS = 100 * 365 * 86_400_000;
const HEALTHY = "Nothing needs attention, so no worker was started.";
const CANCELLED = "It was cancelled, and the worker's draft was dropped.";

export interface DreamOptions {
  /** Librarian's home, which keeps the findings that a person has raised again. */
  home: string;
  schedule: Schedule;
  /** Whether recent activity is a signal. */
  insights: boolean;
  /** With this, each dream also learns from past conversations. */
  learning?: LearnOptions;
}

/** What earlier dreams did with the signals that remain. It is only cached: if it is lost, they are tried again. */
interface DreamHistory {
  /** The keys of signals that a worker saw and left as they were, and of those that a worker failed on. */
  left: string[];
  failed: string[];
  /** The top of the log when activity was last looked at. */
  logMark: string;
}

/** The run that is under way. */
interface Running {
  working: DreamStatus["working"];
  progress: Progress;
  cancel: AbortController;
}

/** Makes proposals and schedules the dreams. One worker drafts at a time, across processes. */
export class Dreams {
  private readonly signals: SignalFinder;
  private readonly declined: Declined;
  private running?: Running;
  private next?: Cron;
  private scheduling = false;
  private lastRun?: DreamRun;

  constructor(
    private readonly memory: Memory,
    private readonly options: DreamOptions,
  ) {
    this.signals = new SignalFinder(memory.kb);
    this.declined = new Declined(memory.kb, options.home);
  }

  /** Starts the schedule, if it is enabled. */
  start(): void {
    this.scheduling = this.options.schedule.enabled;
    this.scheduleIn(this.options.schedule.startDelayMs);
  }

  /** Stops the schedule. A dream under way ends when the memory is closed. */
  stop(): void {
    this.scheduling = false;
    this.next?.stop();
  }

  status(): DreamStatus {
    const { kb, cache } = this.memory;
    const pending = pendingProposals(kb.root);
    const pendingIds = pending.map(({ id }) => id);
    return {
      ...this.options.schedule,
      running: this.running !== undefined,
      working: this.running?.working,
      progress: this.running?.progress,
      nextRunAt: this.next?.isRunning() ? this.next.nextRun()?.toISOString() : undefined,
      lastRun: this.lastRun ?? cache.get<DreamRun>("dream", "last", NO_EXPIRY_MS),
      pendingId: pendingIds[0],
      pendingIds,
      pendingDreamId: pending.find(({ kind }) => kind === "dream")?.id,
    };
  }

  /** The signals that a dream started now would take. */
  async preview(): Promise<Signal[]> {
    return (await this.plan("manual")).batch;
  }

  /** The signals that dreams skip because a person declined their proposal. */
  async silenced(): Promise<SilencedSignal[]> {
    return (await this.plan("manual")).silenced;
  }

  /** Lets dreams take a silenced signal again. */
  raiseAgain(key: string): Promise<void> {
    return this.declined.raiseAgain(key);
  }

  /** Ends the run that is under way in this process, and returns whether there was one. */
  cancel(): boolean {
    this.running?.cancel.abort();
    return this.running !== undefined;
  }

  /** Checks for signals and, if there are any, dreams. It never throws: the outcome says what happened. */
  async dream(trigger: DreamRun["trigger"]): Promise<Outcome> {
    const { kb, cache } = this.memory;
    if (this.running?.working === "dream") return this.busyOutcome();
    const startedAt = kb.now().toISOString();
    this.next?.stop();
    const outcome = await this.runExclusively("dream", (watch) => this.dreamAndLearn(trigger, watch)).catch(
      failedOutcome,
    );
    const { ran, reason, error, traceId, proposal } = outcome;
    this.lastRun = {
      trigger,
      startedAt,
      finishedAt: kb.now().toISOString(),
      ran,
      editCount: proposal?.edits.length ?? 0,
      reason,
      summary: proposal?.summary,
      proposalId: proposal?.id,
      traceId,
      error,
    };
    this.scheduleIn(this.options.schedule.intervalMs);
    await cache.set("dream", "last", this.lastRun);
    return outcome;
  }

  /** Learns from past conversations now, with no dream. It never throws: the outcome says what happened. */
  learn(): Promise<Outcome> {
    return this.runExclusively("dream", (watch) => this.learnOnce("manual", watch)).catch(failedOutcome);
  }

  /** The excerpts that `learn` would show to a worker, and how many more wait. */
  async previewLearning(): Promise<{ batch: Excerpt[]; more: number }> {
    const { learning } = this.options;
    return learning ? nextExcerpts(this.memory, learning) : { batch: [], more: 0 };
  }

  /** Has a worker draft what a person asks for. Bad input throws `UserError`. */
  async guide(guidance: Guidance): Promise<Outcome> {
    const { memory } = this;
    refuseInsideWorker(memory);
    if (guidance.mode === "maintain") {
      const focus = guidance.focus?.trim() ? checkAndRedact("focus", guidance.focus) : undefined;
      return this.runExclusively("maintain", async (watch) => {
        const { signals: all } = await this.signals.find();
        if (all.length === 0 && !focus) return { ran: false, reason: HEALTHY };
        const free = this.withoutHeld(all);
        if (free.length === 0 && !focus) this.refuseIfHeld(all);
        const work = { kind: "maintain" as const, batch: batchOf(free), focus: focus?.text };
        return this.withWorker(() => consolidate(memory, { ...work, remarks: remarksOn(focus?.found) }, watch));
      });
    }
    const adding = guidance.mode === "add";
    const { text, found } = adding
      ? checkAndRedact("content", guidance.content)
      : checkAndRedact("instruction", guidance.instruction);
    const hint =
      adding && guidance.suggestedPath?.trim() ? checkAndRedact("suggestedPath", guidance.suggestedPath) : undefined;
    const suggestedPath = hint && clip(oneLine(hint.text), 300);
    const request = { intent: guidance.mode, text, suggestedPath, remarks: remarksOn(found) };
    return this.runExclusively(guidance.mode, (watch) => this.withWorker(() => guidedEdit(memory, request, watch)));
  }

  /** Has a worker redo groups of a pending proposal, which keeps its id. Bad input throws `UserError`. */
  async sendBack(request: SendBack): Promise<Outcome> {
    refuseInsideWorker(this.memory);
    const comment = request.comment?.trim() ? checkAndRedact("comment", request.comment) : undefined;
    const revise = await planRevision(this.memory, { ...request, comment: comment?.text }, remarksOn(comment?.found));
    return this.runExclusively("revise", (watch) => this.withWorker(() => revise(watch)));
  }

  /** Stages an import. It needs no worker, so it does not wait for one. */
  import(source: ImportSource, strategy: Strategy): Promise<Outcome> {
    return stageImport(this.memory.kb, source, strategy).catch(pendingOutcome);
  }

  /** The outcome is the dream's, unless it has nothing to show and learning has. */
  private async dreamAndLearn(trigger: DreamRun["trigger"], watch: Watch): Promise<Outcome> {
    const dreamt = await this.dreamOnce(trigger, watch).catch(failedOutcome);
    if (watch.signal.aborted) return dreamt;
    const learned = await this.learnOnce(trigger, watch);
    return !dreamt.ran && !dreamt.error && (learned.ran || learned.error) ? learned : dreamt;
  }

  private async learnOnce(trigger: DreamRun["trigger"], watch: Watch): Promise<Outcome> {
    const { learning } = this.options;
    if (!learning) return { ran: false, reason: "Learning is off." };
    refuseInsideWorker(this.memory);
    return this.withWorker(() => learn(this.memory, learning, trigger, watch));
  }

  private async dreamOnce(trigger: DreamRun["trigger"], watch: Watch): Promise<Outcome> {
    const waiting = pendingProposals(this.memory.kb.root).find(({ kind }) => kind === "dream");
    if (waiting) throw new PendingError(waiting);
    const { all, open, batch, past, logMark } = await this.plan(trigger);
    if (all.length === 0) return { ran: false, reason: HEALTHY };
    if (batch.length === 0) {
      this.refuseIfHeld(open);
      const known = `${plural(all.length, "finding")} that an earlier dream left alone or that you declined`;
      return { ran: false, reason: `Nothing is new: there is only ${known}. A finding returns when its files change.` };
    }
    const background = trigger === "scheduled";
    const paused = background && readBudget(this.memory).paused;
    if (paused) return { ran: false, reason: paused };
    const work = { kind: "dream" as const, batch, background, declined: await this.declined.proposals() };
    const outcome = await this.withWorker(() => consolidate(this.memory, work, watch));
    const taken = batch.map(({ key }) => key);
    const current = new Set(all.map(({ key }) => key));
    const kept = (keys: string[]): string[] => keys.filter((key) => current.has(key) && !taken.includes(key));
    const answered = outcome.traceId !== undefined;
    await this.memory.cache.set("dream", "past", {
      left: [...kept(past.left), ...(answered && !outcome.ran ? taken : [])],
      failed: [...kept(past.failed), ...(outcome.error ? taken : [])],
      logMark: answered && batch.some(({ kind }) => kind === "activity") ? logMark : past.logMark,
    } satisfies DreamHistory);
    return outcome;
  }

  private async plan(trigger: DreamRun["trigger"]) {
    const { cache } = this.memory;
    const past = cache.get<DreamHistory>("dream", "past", NO_EXPIRY_MS) ?? { left: [], failed: [], logMark: "" };
    const { signals: all, logMark } = await this.signals.find(this.options.insights ? past.logMark : undefined);
    const silenced = await this.declined.silencedAmong(all);
    const declined = new Set(silenced.map(({ key }) => key));
    // Untried signals go first, then those tried longest ago. Only a manual dream retries those that a worker left
    // alone.
    const tried = new Map([...past.failed, ...past.left].map((key, i) => [key, i + 1]));
    const skipped = new Set(trigger === "scheduled" ? past.left : []);
    const open = all
      .filter(({ key }) => !declined.has(key) && !skipped.has(key))
      .sort((a, b) => (tried.get(a.key) ?? 0) - (tried.get(b.key) ?? 0));
    return { all, open, silenced, batch: batchOf(this.withoutHeld(open)), past, logMark };
  }

  /** The signals that are about no file of a waiting proposal. */
  private withoutHeld(signals: Signal[]): Signal[] {
    const held = heldPaths(this.memory.kb.root);
    return signals.filter(({ paths }) => !paths.some((path) => held.has(path)));
  }

  /** Throws `PendingError` when a waiting proposal changes a file of one of these signals. */
  private refuseIfHeld(signals: Signal[]): void {
    const wanted = new Set(signals.flatMap(({ paths }) => paths));
    for (const proposal of pendingProposals(this.memory.kb.root)) {
      const shared = proposal.paths.find((path) => wanted.has(path));
      if (shared) throw new PendingError(proposal, shared);
    }
  }

  /** Runs `work` unless another run is under way. */
  private async runExclusively(
    working: Running["working"],
    work: (watch: Watch) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { kb } = this.memory;
    const release = this.running ? undefined : tryLock(`${stateFolder(kb.root)}/dream-lock`);
    if (!release) return this.busyOutcome();
    const progress: Progress = { startedAt: kb.now().toISOString(), steps: [] };
    const cancel = new AbortController();
    this.running = { working, progress, cancel };
    try {
      const traces: Trace[] = [];
      const outcome = await work({
        signal: cancel.signal,
        onStep: (step) => progress.steps.push(step),
        onTrace: (trace) => traces.push(trace),
      }).catch(pendingOutcome);
      for (const trace of traces) recordRefusal(kb.root, trace, outcome);
      return outcome;
    } finally {
      this.running = undefined;
      release();
    }
  }

  private busyOutcome(): Outcome {
    const remedy = this.running ? ". Wait for it, or cancel it." : " in another Librarian process. Wait for it.";
    return { ran: false, reason: `A proposal is being drafted${remedy}` };
  }

  private async withWorker(work: () => Promise<Outcome>): Promise<Outcome> {
    if (!this.memory.harness) return { ran: false, reason: NO_HARNESS };
    return work().catch((error) =>
      this.running?.cancel.signal.aborted ? { ran: false, reason: CANCELLED } : failedOutcome(error),
    );
  }

  private scheduleIn(delayMs: number | null): void {
    this.next?.stop();
    if (!this.scheduling || delayMs === null) return;
    // Croner counts whole seconds, and never runs a job whose second has begun.
    const at = new Date(Math.ceil((Date.now() + Math.max(delayMs, 100)) / 1000) * 1000);
    this.next = new Cron(at, { utcOffset: 0 }, () => void this.dream("scheduled"));
  }
}

/** Marks the trace of a good turn as failed if no proposal came of its edits. */
function recordRefusal(root: string, trace: Trace, { ran, reason }: Outcome): void {
  const drafted = trace.steps.some(({ write, error }) => write && !error);
  if (drafted && !ran) saveTrace(root, { ...trace, error: reason });
}

/** The outcome for a proposal that is in the way. Any other error is thrown again. */
function pendingOutcome(error: unknown): Outcome {
  if (!(error instanceof PendingError)) throw error;
  return failedOutcome(error);
}

function failedOutcome(error: unknown): Outcome {
  if (error instanceof PendingError) return { ran: false, reason: error.message, pendingId: error.pending.id };
  return { ran: false, reason: `No proposal was made. ${messageOf(error)}`, error: messageOf(error) };
}

function remarksOn(redacted: string[] = []): string[] {
  return redacted.length > 0 ? [redactionNote(redacted)] : [];
}
