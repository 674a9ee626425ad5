import { withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { redact } from "@librarian/base/secrets/redact";
import { type Concept, Draft, type KnowledgeBase, locateConcept, mergeTexts, pastMoves } from "@librarian/bundle";
import { Hono } from "hono";
import { z } from "zod";
import { jsonBody } from "../../body.ts";
import type { WebEnv } from "../../guards.ts";
import type { Merge } from "../api-types.ts";
import { path } from "../query.ts";
import { commitDraft, conceptVersion, draftFrom } from "./drafts.ts";

const conceptEdit = conceptVersion.extend({
  /** Null creates the concept. */
  hash: conceptVersion.shape.hash.nullable(),
  raw: z.string(),
  summary: z.string().max(500).optional(),
  keepSecrets: z.boolean().optional(),
});
const unsavedEdit = z.object({ path, raw: z.object({ base: z.string(), edited: z.string() }) });

/** Saving, merging and verifying a concept's text. `actor` is the signed-in person. */
export function editorRoutes(kb: KnowledgeBase, actor: string): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.post("/concept", async (c) => {
    const { path, hash, raw, summary = "", keepSecrets } = await jsonBody(c, conceptEdit);
    const draft = new Draft(kb, { access: "person" });
    const stored = hash === null ? undefined : draft.readVersion(path, hash);
    const clean = (typed: string): string => {
      if (keepSecrets) return typed;
      const { text, found } = redact(withEol(typed), withEol(stored?.text ?? ""));
      if (found.length > 0) draft.warnings.add(`Redacted what looked like a secret: ${found.join(", ")}.`);
      return text;
    };
    const reason = clean(summary.trim());
    if (!stored) {
      const { title } = draft.createFromEditor(path, clean(raw), reason || `Written by ${actor}`);
      return c.json(await commitDraft(draft, actor, reason || `Created ${title}`));
    }
    draft.saveEditorText(path, clean(raw), reason || `Edited by ${actor}`);
    return c.json(await commitDraft(draft, actor, reason || `Edited ${stored.title}`));
  });
  app.post("/merge", async (c) => {
    const { path, raw } = await jsonBody(c, unsavedEdit);
    const current = await followMoves(kb, path);
    const stored = withEol(current.text);
    const parts = mergeTexts(withEol(raw.base), withEol(raw.edited), stored);
    return c.json({ path: current.path, hash: current.hash, stored, parts } satisfies Merge);
  });
  app.post("/verify", async (c) => {
    const { draft, concept } = draftFrom(kb, await jsonBody(c, conceptVersion));
    draft.verify(concept.path, actor);
    return c.json(await commitDraft(draft, actor, `Verified ${concept.title}`));
  });
  return app;
}

/** The concept at a path, or where it is known to have moved to. */
async function followMoves(kb: KnowledgeBase, input: string): Promise<Concept> {
  const path = locateConcept(kb.root, input);
  const concept = kb.read(path) ?? kb.read((await pastMoves(kb, new Set([path]))).get(path) ?? path);
  if (!concept) throw new UserError(`${path} has been deleted, so there is nothing to merge with.`, "not-found");
  return concept;
}
