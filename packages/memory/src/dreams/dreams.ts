import { messageOf } from "@librarian/base/errors";
import { tryLock } from "@librarian/base/lock";
import { clip, oneLine, plural } from "@librarian/base/text";
import { stateFolder } from "@librarian/bundle";
import { PendingError, pendingProposals, refuseIfPending } from "@librarian/bundle/proposals";
import { type ImportSource, type Strategy, stageImport } from "@librarian/bundle/transfer";
import { Cron } from "croner";
import { checkAndRedact, redactionNote, refuseInsideWorker } from "../input.ts";
import type { Memory } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { batchOf } from "./batch.ts";
import { consolidate } from "./consolidate.ts";
import { findDeclined } from "./declined.ts";
import { guidedEdit } from "./guided.ts";
import { SignalFinder } from "./signals.ts";
import type { DreamRun, DreamStatus, Guidance, Outcome, Schedule, Signal } from "./types.ts";

const NO_EXPIRY_MS = 100 * 365 * 86_400_000;
const HEALTHY = "Nothing needs attention, so no worker was started.";

export interface DreamOptions {
  schedule: Schedule;
  /** Whether recent activity is a signal. */
  insights: boolean;
}

/** What earlier dreams did with the signals that remain. It is only cached: if it is lost, they are tried again. */
interface DreamHistory {
  /** The keys of signals that a worker saw and left as they were, and of those that a worker failed on. */
  left: string[];
  failed: string[];
  /** The top of the log when activity was last looked at. */
  logMark: string;
}

/** Makes proposals from dreams, guided edits and imports, one at a time across processes, and schedules the dreams. */
export class Dreams {
  private readonly signals: SignalFinder;
  private working?: DreamStatus["working"];
  private next?: Cron;
  private scheduling = false;
  private lastRun?: DreamRun;

  constructor(
    private readonly memory: Memory,
    private readonly options: DreamOptions,
  ) {
    this.signals = new SignalFinder(memory.kb);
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
    const pendingIds = pendingProposals(kb.root).map(({ id }) => id);
    return {
      ...this.options.schedule,
      running: this.working !== undefined,
      working: this.working,
      nextRunAt: this.next?.isRunning() ? this.next.nextRun()?.toISOString() : undefined,
      lastRun: this.lastRun ?? cache.get<DreamRun>("dream", "last", NO_EXPIRY_MS),
      pendingId: pendingIds[0],
      pendingIds,
    };
  }

  /** The signals that a dream started now would take. */
  async preview(): Promise<Signal[]> {
    return (await this.plan("manual")).batch;
  }

  /** Checks for signals and, if there are any, dreams. It never throws: the outcome says what happened. */
  async dream(trigger: DreamRun["trigger"]): Promise<Outcome> {
    const { kb, cache } = this.memory;
    if (this.working === "dream") return this.busyOutcome();
    const startedAt = kb.now().toISOString();
    this.next?.stop();
    const outcome = await this.runExclusively("dream", () => this.dreamOnce(trigger)).catch(failedOutcome);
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

  /** Has a worker draft what a person asks for. Bad input throws `UserError`. */
  async guide(guidance: Guidance): Promise<Outcome> {
    const { memory } = this;
    refuseInsideWorker(memory);
    if (guidance.mode === "maintain") {
      const focus = guidance.focus?.trim() ? checkAndRedact("focus", guidance.focus) : undefined;
      return this.runExclusively("maintain", async () => {
        const { signals: all } = await this.signals.find();
        if (all.length === 0 && !focus) return { ran: false, reason: HEALTHY };
        const held = new Set(pendingProposals(memory.kb.root).flatMap(({ paths }) => paths));
        const free = all.filter(({ paths }) => !paths.some((path) => held.has(path)));
        if (free.length === 0 && !focus) refuseIfPending(memory.kb.root);
        const work = { kind: "maintain" as const, batch: batchOf(free), all, focus: focus?.text };
        return this.withWorker(() => consolidate(memory, { ...work, remarks: remarksOn(focus?.found) }));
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
    return this.runExclusively(guidance.mode, () => this.withWorker(() => guidedEdit(memory, request)));
  }

  /** Stages an import. It needs no worker. */
  import(source: ImportSource, strategy: Strategy): Promise<Outcome> {
    return this.runExclusively("import", () => stageImport(this.memory.kb, source, strategy));
  }

  private async dreamOnce(trigger: DreamRun["trigger"]): Promise<Outcome> {
    refuseIfPending(this.memory.kb.root);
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
    await this.memory.cache.set("dream", "past", {
      left: [...kept(past.left), ...(answered && !outcome.ran ? taken : [])],
      failed: [...kept(past.failed), ...(outcome.error ? taken : [])],
      logMark: answered && batch.some(({ kind }) => kind === "activity") ? logMark : past.logMark,
    } satisfies DreamHistory);
    return outcome;
  }

  private async plan(trigger: DreamRun["trigger"]) {
    const { kb, cache } = this.memory;
    const past = cache.get<DreamHistory>("dream", "past", NO_EXPIRY_MS) ?? { left: [], failed: [], logMark: "" };
    const { signals: all, logMark } = await this.signals.find(this.options.insights ? past.logMark : undefined);
    const declined = await findDeclined(kb);
    // Untried signals go first, then those tried longest ago. Only a manual dream retries those that a worker left
    // alone.
    const tried = new Map([...past.failed, ...past.left].map((key, i) => [key, i + 1]));
    const skipped = new Set(trigger === "scheduled" ? past.left : []);
    const open = all
      .filter(({ key }) => !declined.signals.has(key) && !skipped.has(key))
      .sort((a, b) => (tried.get(a.key) ?? 0) - (tried.get(b.key) ?? 0));
    return { all, batch: batchOf(open), declined, past, logMark };
  }

  /** Runs `work` unless another run is under way. */
  private async runExclusively(working: DreamStatus["working"], work: () => Promise<Outcome>): Promise<Outcome> {
    const { root } = this.memory.kb;
    const release = this.working ? undefined : tryLock(`${stateFolder(root)}/dream-lock`);
    if (!release) return this.busyOutcome();
    this.working = working;
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof PendingError)) throw error;
      return failedOutcome(error);
    } finally {
      this.working = undefined;
      release();
    }
  }

  private busyOutcome(): Outcome {
    const where = this.working ? "" : " in another Librarian process";
    return { ran: false, reason: `A proposal is being drafted${where}. Wait for it to finish.` };
  }

  private async withWorker(work: () => Promise<Outcome>): Promise<Outcome> {
    return this.memory.harness ? work().catch(failedOutcome) : { ran: false, reason: NO_HARNESS };
  }

  private scheduleIn(delayMs: number | null): void {
    this.next?.stop();
    if (!this.scheduling || delayMs === null) return;
    // Croner counts whole seconds, and never runs a job whose second has begun.
    const at = new Date(Math.ceil((Date.now() + Math.max(delayMs, 100)) / 1000) * 1000);
    this.next = new Cron(at, { utcOffset: 0 }, () => void this.dream("scheduled"));
  }
}

function failedOutcome(error: unknown): Outcome {
  if (error instanceof PendingError) return { ran: false, reason: error.message, pendingId: error.pending.id };
  return { ran: false, reason: `No proposal was made. ${messageOf(error)}`, error: messageOf(error) };
}

function remarksOn(redacted: string[] = []): string[] {
  return redacted.length > 0 ? [redactionNote(redacted)] : [];
}
