import { localDay } from "@librarian/base/day";
import type { Disk } from "@librarian/base/disk";
import { clip, oneLine } from "@librarian/base/text";
import { instant } from "@librarian/okf";
import type { Roots } from "../paths.ts";
import type { Change, ChangeHeader, CommitOptions, Content } from "../types.ts";
import { conceptEditsOf } from "./concept-edits.ts";
import { checkAgainstDisk, rebaseEdits } from "./disk-check.ts";
import { actionOf, newChangeId, printRecord, recordPath } from "./history.ts";
import { indexEdits } from "./index-edits.ts";
import { logEdits } from "./log-edits.ts";
import { replaceFiles } from "./transaction.ts";

/**
 * Checks a change against the disk and writes it with its index entries, log entry and history record. Returns its
 * header and the paths that were written, except hidden ones. The caller holds the bundle's lock.
 */
export function writeChange(
  roots: Roots & { keepsLog: boolean },
  disk: Disk,
  now: Date,
  { edits: requested, ...about }: Change<Content>,
  options: CommitOptions,
): { header: ChangeHeader; paths: string[] } {
  const { root, stateRoot, keepsLog } = roots;
  const edits = checkAgainstDisk(root, requested, options);
  const header: ChangeHeader = {
    id: newChangeId(stateRoot),
    at: instant(now),
    ...about,
    summary: clip(oneLine(about.summary), 500),
    files: edits.map((edit) => ({ path: edit.path, action: actionOf(edit) })),
  };
  const all = [...edits, ...rebaseEdits(root, options.alongside ?? [], false)];
  if (edits.length > 0 && keepsLog) {
    const concepts = conceptEditsOf(edits);
    const indexes = indexEdits(root, concepts);
    const log = logEdits(root, localDay(now), about.summary, concepts, indexes.replacedWording);
    const given = new Set(all.map(({ path }) => path));
    all.push(...[...indexes.edits, ...log].filter(({ path }) => !given.has(path)));
  }
  if (edits.length > 0) {
    all.push({ path: recordPath(header.id), before: null, after: printRecord({ ...header, edits }) });
  }
  if (all.length > 0) replaceFiles(roots, disk, header.id, all);
  const paths = all.map(({ path }) => path).filter((path) => !path.startsWith("/."));
  return { header, paths };
}
