// Marking a concept as still true or as outdated. In a person's draft its reviews, pin and author stay. In any other
// draft, a mark is an edit like the rest.

import { UserError } from "@librarian/base/errors";
import { type Fields, instant, listOf } from "@librarian/okf";
import { citationsOf, HASH_KEY } from "../sources.ts";
import type { Concept } from "../types.ts";
import type { Draft } from "./draft.ts";

/** Accepts a concept's sources as they are now, and removes an expiry that has passed. `until` is a new one, as a day. */
export function markStillTrue(draft: Draft, concept: Concept, summary: string, until?: string): void {
  const now = instant(draft.kb.now());
  const expiry = until && `${until}T00:00:00Z`;
  if (expiry && expiry <= now) throw new UserError(`${until} has begun already. Choose a later day, or none.`);
  const recorded = listOf(concept.frontmatter.sources);
  const sources = recorded.map((entry) => withCurrentHash(draft, concept, entry));
  const fields: Fields = Bun.deepEquals(sources, recorded) ? {} : { sources };
  if (expiry || (concept.staleAfter && concept.staleAfter <= now)) fields.stale_after = expiry ?? null;
  setFields(draft, concept, fields, summary);
}

export function markDeprecated(draft: Draft, concept: Concept, summary: string, deprecated = true): void {
  setFields(draft, concept, { status: deprecated ? "deprecated" : null }, summary);
}

/** An entry of `sources` with the hash that its source has now, or with none if that is gone. */
function withCurrentHash(draft: Draft, { path, project }: Concept, entry: unknown): unknown {
  const { sources } = draft.kb;
  const checkout = draft.options.reads?.checkout;
  const [citation] = citationsOf({ project, sources: [entry] });
  if (!citation || !sources.staleReason(citation, path, checkout)) return entry;
  const { [HASH_KEY]: _, ...rest } = entry as Fields;
  const hash = sources.hash(citation.resource, path, checkout);
  if (hash) return { ...rest, [HASH_KEY]: hash };
  draft.warnings.add(`${citation.resource} is gone, and is no longer followed.`);
  return rest;
}

function setFields(draft: Draft, { path }: Concept, fields: Fields, summary: string): void {
  if (draft.options.access === "person") draft.label(path, fields, summary);
  else draft.patch(path, { frontmatter: fields }, summary);
}
