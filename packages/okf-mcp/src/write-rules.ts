// The rules that bind a worker and no other author of a draft. Each check throws a `UserError` for the worker to read.

import { UserError } from "@librarian/base/errors";
import { type Draft, isInbox, locateConcept, type Patch, type ReadExtent } from "@librarian/bundle";

/** Before a write or a patch. Replacing the body needs all of the concept read, and a field or a section some of it. */
export function checkEdit(draft: Draft, input: string, { body, frontmatter, section }: Patch): void {
  const path = locateConcept(draft.kb.root, input);
  if (body !== undefined) checkRead(draft, path, "whole");
  else if (frontmatter || section) checkRead(draft, path, "part");
  checkOutsideInbox(path);
}

/** Before a deletion. Of the inbox, a worker may delete only the notes that its run has claimed. */
export function checkDelete(draft: Draft, input: string): void {
  const path = locateConcept(draft.kb.root, input);
  if (draft.peek(path) && !draft.options.notes?.includes(path)) checkOutsideInbox(path);
  checkRead(draft, path, "whole");
}

/** Before a move, which may neither start nor end in the inbox. */
export function checkMove(draft: Draft, from: string, to: string): void {
  checkOutsideInbox(locateConcept(draft.kb.root, from));
  checkOutsideInbox(locateConcept(draft.kb.root, to));
}

function checkOutsideInbox(path: string): void {
  if (!isInbox(path)) return;
  throw new UserError(`${path} is in the inbox, which holds callers' own words. Write concepts in another folder.`);
}

/** Passes when there is no concept at the path, since there is then nothing to overwrite. */
function checkRead(draft: Draft, path: string, needed: ReadExtent): void {
  const read = draft.extentRead(path);
  if (read === "whole" || read === needed || !draft.peek(path)) return;
  const what = read ? "you have read only part of it" : "you have not read it";
  throw new UserError(`${path} exists and ${what}. Read it with read_concept, then make your edit.`, "conflict");
}
