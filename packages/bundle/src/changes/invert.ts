import type { Content, Edit } from "../types.ts";

/**
 * The edits that take back `edits`, which are given in the order that they were made. A file that was edited more
 * than once goes back to its earliest version, and a move is reversed as a move.
 */
export function invert<Version extends Content>(edits: Edit<Version>[]): Edit<Version>[] {
  const inverses = new Map<string, Edit<Version>>();
  for (const { path, before, after } of edits) {
    const earlier = inverses.get(path);
    inverses.set(path, { path, before: after, after: earlier ? earlier.after : before });
  }
  for (const { path, movedFrom } of edits) {
    const origin = movedFrom && inverses.get(movedFrom);
    if (origin) origin.movedFrom = path;
  }
  return [...inverses.values()];
}
