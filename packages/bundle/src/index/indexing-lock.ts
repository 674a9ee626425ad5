import { type Release, tryLock } from "@librarian/base/lock";
import type { CacheFile } from "./cache-file.ts";

const MAX_PAUSE_MS = 100;
/** A holder that has written nothing for this long may be suspended, so the others go on without the lock. */
const STALLED_MS = 10_000;

/**
 * Waits until no other process is bringing an index up to date, so that one does the work and the rest find it done.
 * The lock only saves work: an index stays right without it.
 */
export async function indexingLock(cache: CacheFile): Promise<Disposable | undefined> {
  let version: unknown;
  let progressAt = 0;
  for (let pauseMs = 2; cache.file && !cache.isGone && !cache.isClosed; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    let release: Release | undefined;
    try {
      release = tryLock(`${cache.file}.lock`);
    } catch {
      return undefined; // The folder cannot be written.
    }
    if (release) return { [Symbol.dispose]: release };
    const latest = cache.db.query("PRAGMA data_version").values()[0]?.[0];
    if (latest !== version) progressAt = performance.now();
    version = latest;
    if (performance.now() > progressAt + STALLED_MS) break;
    await Bun.sleep(pauseMs);
  }
  return undefined;
}
