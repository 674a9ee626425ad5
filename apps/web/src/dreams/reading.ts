import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "@librarian/bundle";
import {
  changedPaths,
  contentOf,
  editAt,
  listProposals,
  loadContent,
  printWithTexts,
  readProposal,
} from "@librarian/bundle/proposals";
import { exportBundle } from "@librarian/bundle/transfer";
import { Hono } from "hono";
import { z } from "zod";
import { checked } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import { TemporaryFile } from "../temporary-file.ts";
import { isBrief, JSON_TYPE, jsonInParts } from "./responses.ts";
import { briefOf, reviewPage, textsOf } from "./review-page.ts";

const count = z.coerce.number().int().min(0);
const paging = z.object({ offset: count.default(0), limit: count.default(Number.MAX_SAFE_INTEGER) });
const reviewQuery = z.object({
  offset: count.default(0),
  limit: count.max(200).default(50),
  filter: z.string().default(""),
});
const fileQuery = z.object({ path: z.string("give a file's path"), version: z.enum(["before", "after"]).optional() });

/** The routes that read proposals, and the export. */
export function readingRoutes(kb: KnowledgeBase): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/dreams", async (c) => {
    const headers = await listProposals(kb, checked(c.req.query(), paging));
    if (isBrief(c)) return c.json(headers.map(briefOf));
    using file = new TemporaryFile();
    file.write("[");
    for (const [i, { id }] of headers.entries()) {
      if (i > 0) file.write(",");
      for (const part of printWithTexts(kb.root, await readProposal(kb, id))) file.write(part);
    }
    file.write("]");
    return c.body(file.stream(), 200, JSON_TYPE);
  });
  app.get("/dreams/:id/review", async (c) => {
    const query = checked(c.req.query(), reviewQuery);
    return c.json(await reviewPage(kb, await readProposal(kb, c.req.param("id")), query));
  });
  app.get("/dreams/:id/file", async (c) => {
    const { path, version } = checked(c.req.query(), fileQuery);
    const edit = editAt(await readProposal(kb, c.req.param("id")), path);
    if (!version) return c.json({ texts: textsOf(kb.root, edit) });
    const content = contentOf(kb.root, edit, version);
    if (!content) throw new UserError(`${edit.path} does not exist ${version} this proposal.`, "not-found");
    return c.body(new Blob([loadContent(content) as BlobPart]).stream(), 200, {
      "Content-Type": "application/octet-stream",
    });
  });
  app.get("/dreams/:id", async (c) => {
    const { offset, limit } = checked(c.req.query(), paging);
    const proposal = await readProposal(kb, c.req.param("id"));
    const edits = proposal.edits.slice(offset, offset + limit);
    const editCount = proposal.edits.length;
    const page = { ...proposal, edits, editCount, stale: changedPaths(kb.root, proposal) };
    return jsonInParts(c, 200, printWithTexts(kb.root, page));
  });

  app.get("/bundle/export", async (c) => {
    using file = new TemporaryFile();
    const { skipped } = await exportBundle(kb, (part) => file.write(part));
    const name = `librarian-${kb.now().toISOString().slice(0, 10)}.json`;
    c.header("Librarian-Skipped", String(skipped.length));
    c.header("Librarian-First-Skipped", encodeURIComponent(JSON.stringify(skipped.slice(0, 3))));
    return c.body(file.stream(), 200, { ...JSON_TYPE, "Content-Disposition": `attachment; filename="${name}"` });
  });
  return app;
}
