// The rules that bind a worker and no other author of a draft. Each check throws a `UserError` for the worker to read.

import { UserError } from "@librarian/base/errors";
import { type Draft, isInbox, locateConcept, type Patch, type ReadExtent } from "@librarian/bundle";
import type { Call } from "./private-tool.ts";

/** Before a write or a patch. Replacing the body needs all of the concept read, and a field or a section some of it. */
export function checkEdit(call: Call, input: string, { body, frontmatter, section }: Patch): void {
  const path = checkWritable(call, input);
  if (body !== undefined) checkRead(call.draft, path, "whole");
  else if (frontmatter || section) checkRead(call.draft, path, "part");
}

export function checkDelete(call: Call, input: string): void {
  checkRead(call.draft, checkWritable(call, input), "whole");
}

export function checkMove(call: Call, from: string, to: string): void {
  checkWritable(call, from);
  checkOutsideInbox(locateConcept(call.draft.kb.root, to));
}

/** Returns the located path. */
function checkWritable({ draft, rules }: Call, input: string): string {
  const path = locateConcept(draft.kb.root, input);
  checkOutsideInbox(path);
  const concept = draft.peek(path);
  if (concept) rules.checkEdit?.(concept);
  return path;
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
