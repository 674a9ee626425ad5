const SLICE_MS = 20;

/** Calls `visit` for each item, pausing now and then so that the service goes on answering requests. */
export async function forEachYielding<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  let pauseAt = performance.now() + SLICE_MS;
  for (const item of items) {
    visit(item);
    if (performance.now() < pauseAt) continue;
    await Bun.sleep(1);
    pauseAt = performance.now() + SLICE_MS;
  }
}
