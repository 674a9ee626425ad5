// An update may ask to take something out of the memory. What records it must not put the same words back in.

import { type Change, type Edit, isInbox, toConcept } from "@librarian/bundle";
import { words } from "@librarian/search";

const SUMMARY = "Removed text on request";

export const WHAT_REMAINS =
  'History, traces and any Git commits still hold the removed words and this request, so that it can be undone. To purge them for good, a person runs: librarian forget --text "<the words>"';

/** Whether an update asks to forget something, or, in whatever words it was put, its edits only take words away. */
export function isRemoval(instruction: string, edits: Edit[]): boolean {
  if (/^\W*(?:please\W+)?(?:forget|erase|purge)\b/i.test(instruction)) return true;
  const versions = edits
    .filter(({ path }) => !isInbox(path))
    .map(({ path, before, after }) => ({ before: wordsOf(path, before), after: wordsOf(path, after) }));
  const addsNothing = versions.every(({ before, after }) => after.isSubsetOf(before));
  return addsNothing && versions.some(({ before, after }) => after.size < before.size);
}

/** The change with a summary that quotes nothing, for `log.md`, history and Git. */
export function withoutQuotes(change: Change): Change {
  return { ...change, summary: SUMMARY, edits: change.edits.map((edit) => ({ ...edit, summary: undefined })) };
}

function wordsOf(path: string, bytes: Uint8Array | null): Set<string> {
  return new Set(bytes ? words(toConcept(path, bytes).body) : []);
}
