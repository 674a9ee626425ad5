import { clip, oneLine, plural } from "@librarian/base/text";
import { PendingError, pendingProposals } from "@librarian/bundle/proposals";
import { type ImportSource, type Strategy, stageImport } from "@librarian/bundle/transfer";
import { Cron } from "croner";
import { readBudget } from "../budget.ts";
import { checkAndRedact, redactionNote, refuseInsideWorker } from "../input.ts";
import { learn, nextExcerpts } from "../learn/learn.ts";
import type { Excerpt, LearnOptions } from "../learn/types.ts";
import type { Memory } from "../types.ts";
import { batchOf } from "./batch.ts";
import { consolidate } from "./consolidate.ts";
import { Declined } from "./declined.ts";
import { guidedEdit } from "./guided.ts";
import { refuseIfHeld, withoutHeld } from "./held.ts";
import { failedOutcome, pendingOutcome } from "./outcomes.ts";
import { NO_EXPIRY_MS, Planner } from "./planner.ts";
import { planRevision } from "./revise.ts";
import { Runner } from "./runner.ts";
import { SignalFinder } from "./signals.ts";
import type {
  DreamRun,
  DreamStatus,
  Guidance,
  Outcome,
  Schedule,
  SendBack,
  Signal,
  SilencedSignal,
  Watch,
} from "./types.ts";

const HEALTHY = "Nothing needs attention, so no worker was started.";

export interface DreamOptions {
  /** Librarian's home, which keeps the findings that a person has raised again. */
  home: string;
  schedule: Schedule;
  /** Whether recent activity is a signal. */
  insights: boolean;
  /** With this, each dream also learns from past conversations. */
  learning?: LearnOptions;
}

/** Makes proposals and schedules the dreams. */
export class Dreams {
  private readonly signals: SignalFinder;
  private readonly declined: Declined;
  private readonly planner: Planner;
  private readonly runner: Runner;
  private next?: Cron;
  private scheduling = false;
  private lastRun?: DreamRun;

  constructor(
    private readonly memory: Memory,
    private readonly options: DreamOptions,
  ) {
    this.signals = new SignalFinder(memory.kb);
    this.declined = new Declined(memory.kb, options.home);
    this.planner = new Planner(memory, this.signals, this.declined, options.insights);
    this.runner = new Runner(memory);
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
      running: this.runner.current !== undefined,
      working: this.runner.current?.working,
      progress: this.runner.current?.progress,
      nextRunAt: this.next?.isRunning() ? this.next.nextRun()?.toISOString() : undefined,
      lastRun: this.lastRun ?? cache.get<DreamRun>("dream", "last", NO_EXPIRY_MS),
      pendingId: pendingIds[0],
      pendingIds,
      pendingDreamId: pending.find(({ kind }) => kind === "dream")?.id,
    };
  }

  /** The signals that a dream started now would take. */
  async preview(): Promise<Signal[]> {
    return (await this.planner.plan("manual")).batch;
  }

  /** The signals that dreams skip because a person declined their proposal. */
  async silenced(): Promise<SilencedSignal[]> {
    return (await this.planner.plan("manual")).silenced;
  }

  /** Lets dreams take a silenced signal again. */
  raiseAgain(key: string): Promise<void> {
    return this.declined.raiseAgain(key);
  }

  /** Ends the run that is under way in this process, and returns whether there was one. */
  cancel(): boolean {
    return this.runner.cancel();
  }

  /** Checks for signals and, if there are any, dreams. It never throws: the outcome says what happened. */
  async dream(trigger: DreamRun["trigger"]): Promise<Outcome> {
    const { kb, cache } = this.memory;
    if (this.runner.current?.working === "dream") return this.runner.busyOutcome();
    const startedAt = kb.now().toISOString();
    this.next?.stop();
    const outcome = await this.runner
      .runExclusively("dream", (watch) => this.dreamAndLearn(trigger, watch))
      .catch(failedOutcome);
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
    return this.runner.runExclusively("dream", (watch) => this.learnOnce("manual", watch)).catch(failedOutcome);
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
      return this.runner.runExclusively("maintain", async (watch) => {
        const { signals: all } = await this.signals.find();
        if (all.length === 0 && !focus) return { ran: false, reason: HEALTHY };
        const free = withoutHeld(memory.kb.root, all);
        if (free.length === 0 && !focus) refuseIfHeld(memory.kb.root, all);
        const work = { kind: "maintain" as const, batch: batchOf(free), focus: focus?.text };
        return this.runner.withWorker(() => consolidate(memory, { ...work, remarks: remarksOn(focus?.found) }, watch));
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
    return this.runner.runExclusively(guidance.mode, (watch) =>
      this.runner.withWorker(() => guidedEdit(memory, request, watch)),
    );
  }

  /** Has a worker redo groups of a pending proposal, which keeps its id. Bad input throws `UserError`. */
  async sendBack(request: SendBack): Promise<Outcome> {
    refuseInsideWorker(this.memory);
    const comment = request.comment?.trim() ? checkAndRedact("comment", request.comment) : undefined;
    const revise = await planRevision(this.memory, { ...request, comment: comment?.text }, remarksOn(comment?.found));
    return this.runner.runExclusively("revise", (watch) => this.runner.withWorker(() => revise(watch)));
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
    return this.runner.withWorker(() => learn(this.memory, learning, trigger, watch));
  }

  private async dreamOnce(trigger: DreamRun["trigger"], watch: Watch): Promise<Outcome> {
    const waiting = pendingProposals(this.memory.kb.root).find(({ kind }) => kind === "dream");
    if (waiting) throw new PendingError(waiting);
    const plan = await this.planner.plan(trigger);
    const { all, open, batch } = plan;
    if (all.length === 0) return { ran: false, reason: HEALTHY };
    if (batch.length === 0) {
      refuseIfHeld(this.memory.kb.root, open);
      const known = `${plural(all.length, "finding")} that an earlier dream left alone or that you declined`;
      return { ran: false, reason: `Nothing is new: there is only ${known}. A finding returns when its files change.` };
    }
    const background = trigger === "scheduled";
    const paused = background && readBudget(this.memory).paused;
    if (paused) return { ran: false, reason: paused };
    const work = { kind: "dream" as const, batch, background, declined: await this.declined.proposals() };
    const outcome = await this.runner.withWorker(() => consolidate(this.memory, work, watch));
    await this.planner.record(plan, outcome);
    return outcome;
  }

  private scheduleIn(delayMs: number | null): void {
    this.next?.stop();
    if (!this.scheduling || delayMs === null) return;
    // Croner counts whole seconds, and never runs a job whose second has begun.
    const at = new Date(Math.ceil((Date.now() + Math.max(delayMs, 100)) / 1000) * 1000);
    this.next = new Cron(at, { utcOffset: 0 }, () => void this.dream("scheduled"));
  }
}

function remarksOn(redacted: string[] = []): string[] {
  return redacted.length > 0 ? [redactionNote(redacted)] : [];
}
