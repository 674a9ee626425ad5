/** Frees the place. Calling it again does nothing. */
export type Release = () => void;

export interface Limiter {
  /** Waits for a place, first come first served. Rejects with the signal's reason if that aborts first. */
  acquire(signal?: AbortSignal): Promise<Release>;
  /** A place, only if one is free now. */
  tryAcquire(): Release | undefined;
}

/** Caps the workers alive at once. Hold a place from before `start` until after `close`. */
export function createLimiter(places: number): Limiter {
  if (!Number.isInteger(places) || places < 1) throw new RangeError(`A limiter needs 1 place or more, not ${places}.`);
  const waiting = new Set<() => void>();
  let taken = 0;

  function tryAcquire(): Release | undefined {
    if (taken === places) return undefined;
    taken++;
    let held = true;
    return () => {
      if (!held) return;
      held = false;
      taken--;
      waiting.values().next().value?.();
    };
  }

  function acquire(signal?: AbortSignal): Promise<Release> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = () => {
        waiting.delete(admit);
        reject(signal?.reason);
      };
      const admit = () => {
        const release = tryAcquire();
        if (!release) return;
        waiting.delete(admit);
        signal?.removeEventListener("abort", leave);
        resolve(release);
      };
      waiting.add(admit);
      signal?.addEventListener("abort", leave, { once: true });
      admit();
    });
  }

  return { acquire, tryAcquire };
}
