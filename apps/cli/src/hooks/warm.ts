import { realpathSync } from "node:fs";
import { type Release, tryLock } from "@librarian/base/lock";
import { stateFolder } from "@librarian/bundle/read-only";
import type { App } from "../app.ts";

/** Starts `librarian warm` in a process that outlives this one, unless one is at work already. */
export function warmInBackground(app: App): void {
  const release = tryWarmingLock(app);
  if (!release) return;
  release();
  const { BUNDLE_ROOT, LIBRARIAN_HOME, env } = app.settings;
  const { command, args } = app.installation.program("librarian");
  Bun.spawn([command, ...args, "warm"], {
    cwd: "/",
    env: { ...env, BUNDLE_ROOT, LIBRARIAN_HOME },
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  }).unref();
}

/** Brings the index up to date for the hooks to come. It does nothing while another process is doing so. */
export async function warm(app: App): Promise<void> {
  const release = tryWarmingLock(app);
  if (!release) return;
  try {
    const kb = await app.kb();
    await kb.saveOverview();
  } finally {
    release();
  }
}

function tryWarmingLock({ settings }: App): Release | undefined {
  return tryLock(`${stateFolder(realpathSync.native(settings.BUNDLE_ROOT))}/warm.lock`);
}
