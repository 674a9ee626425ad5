import { type Committed, type Concept, Draft, type KnowledgeBase } from "@librarian/bundle";
import { z } from "zod";
import { path } from "../query.ts";

/** A concept as a person saw it. */
export const conceptVersion = z.object({ path, hash: z.string("give the hash of the version that you have read") });

/** A person's draft that starts from the version that they saw. Throws `ConflictError` when the file has moved on. */
export function draftFrom(kb: KnowledgeBase, seen: z.infer<typeof conceptVersion>): { draft: Draft; concept: Concept } {
  const draft = new Draft(kb, { access: "person" });
  return { draft, concept: draft.readVersion(seen.path, seen.hash) };
}

/** Commits without merging, so that a person changes only the version that they saw. */
export async function commitDraft(draft: Draft, actor: string, summary: string): Promise<Committed> {
  const change = await draft.close(actor, summary);
  const committed = await draft.kb.commit(change);
  return { ...committed, warnings: [...draft.warnings, ...committed.warnings] };
}
