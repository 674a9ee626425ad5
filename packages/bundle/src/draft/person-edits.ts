// The edits that only a person may make, because they can change `verified` and `generated`.
import { encode, withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import {
  contentHash,
  type Fields,
  keepReviews,
  listOf,
  patchFrontmatter,
  readFrontmatter,
  repairFrontmatter,
} from "@librarian/okf";
import { editConcept, toConcept } from "../concept.ts";
import { locateConcept } from "../paths.ts";
import { type Concept, ConflictError } from "../types.ts";
import { reviewTime } from "./attribution.ts";
import { applyEditedLines } from "./edited-lines.ts";
import { checkNewName } from "./new-name.ts";
import type { Staging } from "./staging.ts";

/**
 * Replaces a concept's whole text with what a person saved in an editor. Lines that they left alone keep their bytes.
 * `generated` will name them, unless that field is all that they changed.
 */
export function saveEditorText(staging: Staging, input: string, text: string, summary: string): void {
  const old = staging.existing(input);
  if (withEol(text) === withEol(old.text)) throw new UserError("Nothing was changed, so there is nothing to save.");
  if (!readFrontmatter(old.text).error) checkFrontmatter(text);
  const bytes = editConcept(old, (stored) => applyEditedLines(stored, text.toWellFormed()));
  const saved = toConcept(old.path, bytes);
  staging.stage(old.path, old, saved);
  staging.addSummary(old.path, summary);
  const sameContent = contentHash(old.frontmatter, old.body) === contentHash(saved.frontmatter, saved.body);
  const onlyRestamped = sameContent && !Bun.deepEquals(old.frontmatter.generated, saved.frontmatter.generated);
  if (!readFrontmatter(text).error && !onlyRestamped) staging.toStamp.add(old.path);
}

/** Creates a concept from what a person saved in an editor. Throws `ConflictError` when its path is taken. */
export function createFromEditor(staging: Staging, input: string, text: string, summary: string): Concept {
  const path = locateConcept(staging.kb.root, input);
  if (staging.peek(path)) throw new ConflictError([path]);
  checkNewName(staging, input, path);
  checkFrontmatter(text);
  const created = toConcept(path, encode(text.toWellFormed()));
  staging.stage(path, null, created);
  staging.addSummary(path, summary);
  staging.toStamp.add(path);
  return created;
}

/**
 * Sets fields with which a person sorts a concept, such as its status; null removes one. The text is the same as
 * before, so its author and its reviews stay.
 */
export function label(staging: Staging, input: string, fields: Fields, summary: string): void {
  const old = staging.existing(input);
  const spelling = (name: string): string =>
    Object.keys(old.frontmatter).findLast((key) => key.toLowerCase() === name) ?? name;
  const patch = Object.fromEntries(Object.entries(fields).map(([name, value]) => [spelling(name), value]));
  const bytes = editConcept(old, (text) => keepReviews(text, patchFrontmatter(text, patch)));
  staging.stage(old.path, old, toConcept(old.path, bytes));
  staging.addSummary(old.path, summary);
}

/** Records a person's review in `verified`. It replaces their earlier review, and other people's stay. */
export function verify(staging: Staging, input: string, reviewer: string): void {
  const old = staging.existing(input);
  const at = reviewTime(old, staging.kb.now());
  const others = listOf(old.frontmatter.verified).filter((review) => (review as Fields | null)?.by !== reviewer);
  const reviewed = readFrontmatter(repairFrontmatter(old.text)).fields;
  const verified = [...others, { by: reviewer, at, content_hash: contentHash(reviewed, old.body) }];
  const bytes = editConcept(old, (text) => patchFrontmatter(text, { verified }));
  staging.stage(old.path, old, toConcept(old.path, bytes));
  staging.addSummary(old.path, `Verified by ${reviewer}`);
  if (old.changedAt && old.changedAt > at) {
    staging.warnings.add(`The review does not count yet: the concept says that it changed later, at ${old.changedAt}.`);
  }
}

function checkFrontmatter(text: string): void {
  const { error } = readFrontmatter(text);
  if (error) throw new UserError(`The frontmatter cannot be read (line ${error.line}: ${error.message}). Correct it.`);
}
