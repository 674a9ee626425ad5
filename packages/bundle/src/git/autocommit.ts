import { messageOf } from "@librarian/base/errors";
import { lock } from "@librarian/base/lock";
import { STATE } from "../paths.ts";
import type { Git } from "./git.ts";

/** Commits changes to Git, one after another. It has a lock of its own, so a slow hook holds up no write. */
export class Autocommit {
  private queue: Promise<void> = Promise.resolve();
  private queued = 0;
  private readonly failures: string[] = [];

  /** Without `waitMs`, every write waits for its Git commit. */
  constructor(
    private readonly root: string,
    private readonly git: Git,
    private readonly waitMs?: number,
  ) {}

  /** Returns the warnings to show. Those of a commit that outlasts the wait come with a later one. */
  async add(summary: string, paths: string[]): Promise<string[]> {
    // This runs no hook, so the write's own reply can always say that no commit will be made.
    const refusal = await this.git.commitTarget().then(() => undefined, notCommitted);
    if (refusal) return [refusal];
    const behind = this.queued++ > 0;
    this.queue = this.queue.then(() => this.commit(summary, paths));
    if (this.waitMs === undefined) await this.queue;
    else if (!behind) await Promise.race([this.queue, Bun.sleep(this.waitMs)]);
    return [...new Set(this.failures.splice(0))];
  }

  idle(): Promise<void> {
    return this.queue;
  }

  private async commit(summary: string, paths: string[]): Promise<void> {
    try {
      const release = await lock(`${this.root}${STATE}/git-lock`);
      await this.git.commit(`librarian: ${summary}`, paths).finally(release);
    } catch (error) {
      this.failures.push(notCommitted(error));
    } finally {
      this.queued--;
    }
  }
}

function notCommitted(error: unknown): string {
  return `A change is saved, but not committed to Git: ${messageOf(error)}`;
}
