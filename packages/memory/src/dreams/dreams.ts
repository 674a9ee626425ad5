import { messageOf } from "@librarian/base/errors";
import { tryLock } from "@librarian/base/lock";
import { clip, oneLine, plural } from "@librarian/base/text";
import { stateFolder } from "@librarian/bundle";
import { PendingError, pendingProposal, refuseIfPending } from "@librarian/bundle/proposals";
import { type ImportSource, type Strategy, stageImport } from "@librarian/bundle/transfer";
import { Cron } from "croner";
import { accept, redactionNote, refuseInsideWorker } from "../input.ts";
import type { Memory } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { batchOf } from "./batch.ts";
import { consolidate } from "./consolidate.ts";
import { findDeclined } from "./declined.ts";
import { guidedEdit } from "./guided.ts";
import { Signals } from "./signals.ts";
import type { DreamRun, DreamStatus, Guidance, Outcome, Schedule, Signal } from "./types.ts";

const FOR_EVER_MS = 100 * 365 * 86_400_000;
const HEALTHY = "Nothing needs attention, so no worker was started.";

export interface DreamOptions {
  schedule: Schedule;
  /** Whether recent activity is a signal. */
  insights: boolean;
}

/** What earlier dreams made of the signals that are still there. It is a cache: losing it costs a dream or two. */
interface Past {
  /** The keys of signals that a worker saw and left as they were, and of those that a worker failed on. */
  left: string[];
  failed: string[];
  /** The top of the log when activity was last looked at. */
  logMark: string;
}

/** Every way in which the service makes a proposal, one run at a time across processes, and the dreams' schedule. */
export class Dreams {
  private readonly signals: Signals;
  private working?: DreamStatus["working"];
  private next?: Cron;
  private scheduling = false;
  private lastRun?: DreamRun;

  constructor(
    private readonly memory: Memory,
    private readonly options: DreamOptions,
  ) {
    this.signals = new Signals(memory.kb);
  }

  /** Starts the schedule, if it is enabled. */
  start(): void {
    this.scheduling = this.options.schedule.enabled;
    this.scheduleIn(this.options.schedule.startDelayMs);
  }

  /** Schedules no more. A dream under way ends when the memory is closed. */
  stop(): void {
    this.scheduling = false;
    this.next?.stop();
  }

  status(): DreamStatus {
    const { kb, recall } = this.memory;
    return {
      ...this.options.schedule,
      running: this.working !== undefined,
      working: this.working,
      nextRunAt: this.next?.isRunning() ? this.next.nextRun()?.toISOString() : undefined,
      lastRun: this.lastRun ?? recall.get<DreamRun>("dream", "last", FOR_EVER_MS),
      pendingId: pendingProposal(kb.root)?.id,
    };
  }

  /** The signals that a dream started now would take. */
  async preview(): Promise<Signal[]> {
    return (await this.plan("manual")).batch;
  }

  /** Checks for signals and, if there are any, dreams. It never throws: the outcome says what happened. */
  async dream(trigger: DreamRun["trigger"]): Promise<Outcome> {
    const { kb, recall } = this.memory;
    if (this.working === "dream") return this.busy();
    const startedAt = kb.now().toISOString();
    this.next?.stop();
    const outcome = await this.alone("dream", () => this.dreamOnce(trigger)).catch(failure);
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
    await recall.set("dream", "last", this.lastRun);
    return outcome;
  }

  /** Has a worker draft what a person asks for. Bad input throws `UserError`. */
  async guide(guidance: Guidance): Promise<Outcome> {
    const { memory } = this;
    refuseInsideWorker(memory);
    if (guidance.mode === "maintain") {
      const focus = guidance.focus?.trim() ? accept("focus", guidance.focus) : undefined;
      return this.alone("maintain", async () => {
        const { signals: all } = await this.signals.find();
        if (all.length === 0 && !focus) return { ran: false, reason: HEALTHY };
        const work = { kind: "maintain" as const, batch: batchOf(all), all, focus: focus?.text };
        return this.withWorker(() => consolidate(memory, { ...work, remarks: remarksOn(focus?.found) }));
      });
    }
    const adding = guidance.mode === "add";
    const { text, found } = adding ? accept("content", guidance.content) : accept("instruction", guidance.instruction);
    const hint = adding && guidance.suggestedPath?.trim() ? accept("suggestedPath", guidance.suggestedPath) : undefined;
    const suggestedPath = hint && clip(oneLine(hint.text), 300);
    const request = { intent: guidance.mode, text, suggestedPath, remarks: remarksOn(found) };
    return this.alone(guidance.mode, () => this.withWorker(() => guidedEdit(memory, request)));
  }

  /** Stages an import. It needs no worker. */
  import(source: ImportSource, strategy: Strategy): Promise<Outcome> {
    return this.alone("import", () => stageImport(this.memory.kb, source, strategy));
  }

  private async dreamOnce(trigger: DreamRun["trigger"]): Promise<Outcome> {
    const { all, batch, declined, past, logMark } = await this.plan(trigger);
    if (all.length === 0) return { ran: false, reason: HEALTHY };
    if (batch.length === 0) {
      const known = `${plural(all.length, "finding")} that an earlier dream left alone or that you declined`;
      return { ran: false, reason: `Nothing is new: there is only ${known}. A finding returns when its files change.` };
    }
    const outcome = await this.withWorker(() => consolidate(this.memory, { kind: "dream", batch, all, declined }));
    const taken = batch.map(({ key }) => key);
    const current = new Set(all.map(({ key }) => key));
    const kept = (keys: string[]): string[] => keys.filter((key) => current.has(key) && !taken.includes(key));
    const answered = outcome.traceId !== undefined;
    await this.memory.recall.set("dream", "past", {
      left: [...kept(past.left), ...(answered && !outcome.ran ? taken : [])],
      failed: [...kept(past.failed), ...(outcome.error ? taken : [])],
      logMark: answered && batch.some(({ kind }) => kind === "activity") ? logMark : past.logMark,
    } satisfies Past);
    return outcome;
  }

  private async plan(trigger: DreamRun["trigger"]) {
    const { kb, recall } = this.memory;
    const past = recall.get<Past>("dream", "past", FOR_EVER_MS) ?? { left: [], failed: [], logMark: "" };
    const { signals: all, logMark } = await this.signals.find(this.options.insights ? past.logMark : undefined);
    const declined = await findDeclined(kb);
    // What has been tried goes to the back, oldest first. Only a person's request retries what was left alone.
    const tried = new Map([...past.failed, ...past.left].map((key, i) => [key, i + 1]));
    const resting = new Set(trigger === "scheduled" ? past.left : []);
    const open = all
      .filter(({ key }) => !declined.signals.has(key) && !resting.has(key))
      .sort((a, b) => (tried.get(a.key) ?? 0) - (tried.get(b.key) ?? 0));
    return { all, batch: batchOf(open), declined, past, logMark };
  }

  /** Runs `work` unless another run is under way or a proposal waits. */
  private async alone(working: DreamStatus["working"], work: () => Promise<Outcome>): Promise<Outcome> {
    const { root } = this.memory.kb;
    const release = this.working ? undefined : tryLock(`${stateFolder(root)}/dream-lock`);
    if (!release) return this.busy();
    this.working = working;
    try {
      refuseIfPending(root);
      return await work();
    } catch (error) {
      if (!(error instanceof PendingError)) throw error;
      return failure(error);
    } finally {
      this.working = undefined;
      release();
    }
  }

  private busy(): Outcome {
    const where = this.working ? "" : " in another Librarian process";
    return { ran: false, reason: `A proposal is being drafted${where}. Wait for it to finish.` };
  }

  private async withWorker(work: () => Promise<Outcome>): Promise<Outcome> {
    return this.memory.harness ? work().catch(failure) : { ran: false, reason: NO_HARNESS };
  }

  private scheduleIn(delayMs: number | null): void {
    this.next?.stop();
    if (!this.scheduling || delayMs === null) return;
    // Croner counts whole seconds, and never runs a job whose second has begun.
    const at = new Date(Math.ceil((Date.now() + Math.max(delayMs, 100)) / 1000) * 1000);
    this.next = new Cron(at, { utcOffset: 0 }, () => void this.dream("scheduled"));
  }
}

function failure(error: unknown): Outcome {
  if (error instanceof PendingError) return { ran: false, reason: error.message, pendingId: error.pending.id };
  return { ran: false, reason: `No proposal was made. ${messageOf(error)}`, error: messageOf(error) };
}

function remarksOn(redacted: string[] = []): string[] {
  return redacted.length > 0 ? [redactionNote(redacted)] : [];
}
