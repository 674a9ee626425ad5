import type { Stats } from "node:fs";
import { ReadAhead } from "./read-ahead.ts";
import { quietStat, type Reading } from "./reading.ts";

/**
 * A batch is one transaction, for which this process and other writers of the index wait. The first are small, so that
 * writing starts early. Later ones grow with the index, since each commit rewrites pages all over it.
 */
const BATCH = { leastFiles: 250, shareOfDone: 1 / 3, mostFiles: 4000, mostBytes: 6_000_000 };
/** Less than this is read sooner than a thread starts. */
const THREAD_BYTES = 200_000;
/** How many batches the thread may be ahead. */
const AHEAD = 3;

/** Files to index together, and the readings that a second thread has made of them, if it has. */
export interface Batch {
  paths: string[];
  readings: Reading[];
}

type IsDue = (path: string, stat: Stats | undefined) => boolean;

/** The files that are due, in batches. With a `program`, large batches are read ahead on a second thread. */
export async function* inBatches(root: string, paths: string[], isDue: IsDue, program?: string): AsyncGenerator<Batch> {
  const groups = grouped(root, paths, isDue);
  const queue: { paths: string[]; readings?: () => Promise<Reading[]> }[] = [];
  let thread: ReadAhead | undefined;
  try {
    for (;;) {
      while (queue.length < AHEAD) {
        const group = groups.next().value;
        if (!group) break;
        if (program && group.bytes > THREAD_BYTES) thread ??= new ReadAhead(program, root);
        queue.push({ paths: group.paths, readings: thread?.ask(group.paths) });
      }
      const next = queue.shift();
      if (!next) return;
      yield { paths: next.paths, readings: (await next.readings?.()) ?? [] };
      // The pause is other writers' turn.
      if (queue.length > 0) await Bun.sleep(10);
    }
  } finally {
    thread?.close();
  }
}

function* grouped(root: string, paths: string[], isDue: IsDue): Generator<{ paths: string[]; bytes: number }, void> {
  let group = { paths: [] as string[], bytes: 0 };
  let done = 0;
  for (const path of new Set(paths)) {
    const stat = quietStat(root + path);
    if (!isDue(path, stat)) continue;
    group.paths.push(path);
    group.bytes += stat?.size ?? 0;
    const files = Math.min(Math.max(BATCH.leastFiles, done * BATCH.shareOfDone), BATCH.mostFiles);
    if (group.paths.length < files && group.bytes < BATCH.mostBytes) continue;
    done += group.paths.length;
    yield group;
    group = { paths: [], bytes: 0 };
  }
  if (group.paths.length > 0) yield group;
}
