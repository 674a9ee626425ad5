import { readText, withEol } from "@librarian/base/encoding";
import { redact } from "@librarian/base/redact";
import {
  type ChangeHeader,
  type Committed,
  Draft,
  type KnowledgeBase,
  pathsBlockingUndo,
  undo,
  undoneChanges,
} from "@librarian/bundle";
import { Hono } from "hono";
import { z } from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import type { ChangePage, HistoryEntry } from "./api-types.ts";
import { limit, path } from "./query.ts";

const LISTED_FILES = 5;

const changeId = z.object({ id: z.string("give a change's id").min(1) });
const historyQuery = z.object({
  path: path.optional(),
  limit: limit(50, 10_000),
  before: z.string().min(1).optional(),
});
const conceptVersion = z.object({ path, hash: z.string("give the hash of the version that you have read") });
const conceptEdit = conceptVersion.extend({
  raw: z.string(),
  summary: z.string().max(500).optional(),
  keepSecrets: z.boolean().optional(),
});

/** History, and what a signed-in person writes. `actor` is that person. */
export function changeRoutes(kb: KnowledgeBase, actor: string): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/history", (c) => {
    const headers = kb.history(checked(c.req.query(), historyQuery));
    const undone = undoneChanges(kb.root);
    return c.json(headers.map((header) => toEntry(header, undone)));
  });
  app.get("/change", (c) => {
    const { id } = checked(c.req.query(), changeId);
    return c.json(changePage(kb, id));
  });
  app.post("/undo", async (c) => {
    const { id } = await jsonBody(c, changeId);
    return c.json(await undo(kb, id, actor));
  });
  app.post("/verify", async (c) => {
    const { path, hash } = await jsonBody(c, conceptVersion);
    const draft = new Draft(kb, { access: "person" });
    const { title } = draft.readVersion(path, hash);
    draft.verify(path, actor);
    return c.json(await commitDraft(draft, actor, `Verified ${title}`));
  });
  app.post("/concept", async (c) => {
    const { path, hash, raw, summary = "", keepSecrets } = await jsonBody(c, conceptEdit);
    const draft = new Draft(kb, { access: "person" });
    const { title, text: stored } = draft.readVersion(path, hash);
    const clean = (typed: string): string => {
      if (keepSecrets) return typed;
      const { text, found } = redact(withEol(typed), withEol(stored));
      if (found.length > 0) draft.warnings.add(`Redacted what looked like a secret: ${found.join(", ")}.`);
      return text;
    };
    const reason = clean(summary.trim());
    draft.saveEditorText(path, clean(raw), reason || `Edited by ${actor}`);
    return c.json(await commitDraft(draft, actor, reason || `Edited ${title}`));
  });
  return app;
}

/** Commits without merging, so that a person changes only the version that they saw. */
async function commitDraft(draft: Draft, actor: string, summary: string): Promise<Committed> {
  const change = await draft.close(actor, summary);
  const committed = await draft.kb.commit(change);
  return { ...committed, warnings: [...draft.warnings, ...committed.warnings] };
}

function changePage(kb: KnowledgeBase, id: string): ChangePage {
  const { edits, ...header } = kb.change(id);
  return {
    ...toEntry(header, undoneChanges(kb.root)),
    edits: edits.map(({ path, before, after }) => ({
      path,
      before: before && readText(before),
      after: after && readText(after),
    })),
    movedOn: pathsBlockingUndo(kb.root, id),
  };
}

function toEntry(header: ChangeHeader, undone: Map<string, string>): HistoryEntry {
  return {
    ...header,
    files: header.files.slice(0, LISTED_FILES),
    fileCount: header.files.length,
    undoneBy: undone.get(header.id),
  };
}
