import { realpathSync } from "node:fs";
import { type Release, tryLock } from "@librarian/base/lock";
import { indexFileOf, stateFolder } from "@librarian/bundle/read-only";
import type { App } from "../app.ts";
import { conversationsOf } from "../conversations.ts";
import { servedMeaningOf } from "../meaning.ts";
import { notesAt } from "../team.ts";

/** Starts `librarian warm` in a process that outlives this one, unless one is at work already. */
export function warmInBackground(app: App, folder: string): void {
  const release = tryWarmingLock(app);
  if (!release) return;
  release();
  const { BUNDLE_ROOT, LIBRARIAN_HOME, env } = app.settings;
  const { command, args } = app.installation.program("librarian");
  Bun.spawn([command, ...args, "warm", "--", folder], {
    cwd: "/",
    env: { ...env, BUNDLE_ROOT, LIBRARIAN_HOME },
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  }).unref();
}

/** Readies the indexes and the embedding model for the hooks to come in `folder`, unless another process is doing so. */
export async function warm(app: App, folder?: string): Promise<void> {
  const release = tryWarmingLock(app);
  if (!release) return;
  try {
    const { personal, repo } = await notesAt(app, folder);
    await repo?.fingerprint();
    await personal.saveOverview();
    // History is pruned in time, so the counts must follow their notes even if nobody looks at them.
    const { followNotes } = await import("@librarian/memory");
    followNotes(personal);
    const meaning = await servedMeaningOf(app);
    for (const kb of repo ? [personal, repo] : [personal]) await meaning?.warm(indexFileOf(kb.stateRoot));
  } finally {
    release();
  }
  if (!app.settings.LIBRARIAN_CONVERSATIONS) return;
  const conversations = await app.get(conversationsOf);
  await conversations.catchUp();
}

function tryWarmingLock({ settings }: App): Release | undefined {
  return tryLock(`${stateFolder(realpathSync.native(settings.BUNDLE_ROOT))}/warm.lock`);
}
