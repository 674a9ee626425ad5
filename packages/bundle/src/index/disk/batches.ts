import type { Stats } from "node:fs";
import { isReserved } from "../../paths.ts";
import { type FileRecord, statIfAllowed } from "../file-record.ts";
import { ReadAhead } from "../read-ahead.ts";

/**
 * A batch is one transaction, for which this process and other writers of the index wait. The first are small, so that
 * writing starts early. Later ones grow with the index, since each commit rewrites pages all over it.
 */
const BATCH = { leastFiles: 250, shareOfDone: 1 / 3, mostFiles: 4000, mostBytes: 6_000_000 };
/** A batch of fewer bytes is read in less time than a thread takes to start. */
const MIN_THREAD_BYTES = 200_000;
/** How many batches the thread may be ahead. */
const BATCHES_AHEAD = 3;

/** Files to index together, and the records that a second thread has made of them, if it has. */
export interface Batch {
  paths: string[];
  records: FileRecord[];
}

type NeedsIndexing = (path: string, stat: Stats | undefined) => boolean;

/** The files that need indexing, in batches. With a `program`, large batches are read ahead on a second thread. */
export async function* inBatches(
  root: string,
  paths: string[],
  needsIndexing: NeedsIndexing,
  program?: string,
): AsyncGenerator<Batch> {
  const groups = grouped(root, paths, needsIndexing);
  const queue: { paths: string[]; records?: () => Promise<FileRecord[]> }[] = [];
  let thread: ReadAhead | undefined;
  try {
    for (;;) {
      while (queue.length < BATCHES_AHEAD) {
        const group = groups.next().value;
        if (!group) break;
        if (program && group.bytes > MIN_THREAD_BYTES) thread ??= new ReadAhead(program, root);
        queue.push({ paths: group.paths, records: thread?.ask(group.paths) });
      }
      const next = queue.shift();
      if (!next) return;
      const records = (await next.records?.()) ?? [];
      yield { paths: next.paths, records };
      // Other processes can write to the index during this pause.
      if (queue.length > 0) await Bun.sleep(10);
    }
  } finally {
    thread?.close();
  }
}

function* grouped(
  root: string,
  paths: string[],
  needsIndexing: NeedsIndexing,
): Generator<{ paths: string[]; bytes: number }, void> {
  let group = { paths: [] as string[], bytes: 0 };
  let done = 0;
  for (const path of new Set(paths)) {
    const stat = statIfAllowed(root + path);
    if (!needsIndexing(path, stat)) continue;
    group.paths.push(path);
    // A `log.md` or an `index.md` changes with most writes. Its bulk is generated entries, which are not parsed.
    if (!isReserved(path)) group.bytes += stat?.size ?? 0;
    const files = Math.min(Math.max(BATCH.leastFiles, done * BATCH.shareOfDone), BATCH.mostFiles);
    if (group.paths.length < files && group.bytes < BATCH.mostBytes) continue;
    done += group.paths.length;
    yield group;
    group = { paths: [], bytes: 0 };
  }
  if (group.paths.length > 0) yield group;
}
