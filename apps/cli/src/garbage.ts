// Bun lets about 30 MB of garbage gather before it collects any, and people keep a dozen servers open. So a server
// collects its own. A quick collection takes about 2 ms, and a full one about 15.

/** The shortest time between two quick collections. */
const PAUSE_MS = 25;

let isDue = false;

/** Collects what recent calls have left, after a pause in which the reply goes out. */
export function collectAfterCall(): void {
  if (isDue) return;
  isDue = true;
  setTimeout(() => {
    isDue = false;
    Bun.gc(false);
  }, PAUSE_MS).unref();
}

/** Collects all that can be, and gives the memory back to the system. For the end of a large piece of work. */
export function collectAll(): void {
  Bun.gc(true);
}
