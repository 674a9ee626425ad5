import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "@librarian/bundle";
import {
  approveProposal,
  changedPaths,
  headerOf,
  listProposals,
  type Proposal,
  type ProposalHeader,
  readProposal,
  rejectProposal,
  rollBackProposal,
} from "@librarian/bundle/proposals";
import { exportBundle, fromExport, readRows } from "@librarian/bundle/transfer";
import type { Dreams, Outcome } from "@librarian/memory/dreams";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { checked, jsonBody } from "./body.ts";
import type { WebEnv } from "./guards.ts";
import { TemporaryFile } from "./temporary-file.ts";

const JSON_TYPE = { "Content-Type": "application/json" };
const count = z.coerce.number().int().min(0);
const paging = z.object({ offset: count.default(0), limit: count.default(Number.MAX_SAFE_INTEGER) });
const approval = z.object({ digest: z.string().optional() });
const guidedRequest = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("add"), content: z.string(), suggestedPath: z.string().optional() }),
  z.object({ mode: z.literal("update"), instruction: z.string() }),
  z.object({ mode: z.literal("maintain"), focus: z.string().optional() }),
  // Any strategy other than "replace" means "merge", which deletes nothing.
  z.object({ mode: z.literal("import"), bundle: z.unknown(), strategy: z.enum(["merge", "replace"]).catch("merge") }),
]);

export interface DreamRouteOptions {
  kb: KnowledgeBase;
  dreams: Dreams;
  /** Who an approval or a rollback is attributed to: `human:<name>`. */
  person: string;
}

/** The proposal and export routes. These are the only callers of approve, reject and rollback. */
export function dreamRoutes({ kb, dreams, person }: DreamRouteOptions): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");

  app.get("/dreams", async (c) => {
    const { offset, limit } = checked(c.req.query(), paging);
    const headers = (await listProposals(kb)).slice(offset, offset + limit);
    if (isBrief(c)) return c.json(headers.map(brief));
    using file = new TemporaryFile();
    file.write("[");
    for (const [i, { id }] of headers.entries())
      file.write((i ? "," : "") + JSON.stringify(await readProposal(kb, id)));
    file.write("]");
    return c.body(file.stream(), 200, JSON_TYPE);
  });
  app.get("/dreams/status", (c) => c.json(dreams.status()));
  app.get("/dreams/signals", async (c) => c.json(await dreams.preview()));
  app.get("/dreams/:id", async (c) => {
    const { offset, limit } = checked(c.req.query(), paging);
    const proposal = await readProposal(kb, c.req.param("id"));
    const edits = proposal.edits.slice(offset, offset + limit);
    const editCount = proposal.edits.length;
    return c.json({ ...proposal, edits, editCount, stale: changedPaths(kb.root, proposal) });
  });

  app.post("/dreams/propose", async (c) => outcomeResponse(c, await dreams.dream("manual")));
  app.post("/dreams/guided", async (c) => {
    using file = new TemporaryFile();
    await file.receive(c.req.raw);
    const asked = checked(readJsonBody(file), guidedRequest);
    if (asked.mode !== "import") return outcomeResponse(c, await dreams.guide(asked));
    return outcomeResponse(c, await dreams.import(fromExport(asked.bundle), asked.strategy));
  });

  app.post("/dreams/:id/approve", async (c) => {
    const { digest } = (await c.req.text()) ? await jsonBody(c, approval) : {};
    return c.json(proposalJson(c, await approveProposal(kb, c.req.param("id"), person, digest)));
  });
  app.post("/dreams/:id/reject", async (c) => c.json(proposalJson(c, await rejectProposal(kb, c.req.param("id")))));
  app.post("/dreams/:id/rollback", async (c) =>
    c.json(proposalJson(c, await rollBackProposal(kb, c.req.param("id"), person))),
  );

  app.get("/bundle/export", async (c) => {
    using file = new TemporaryFile();
    await exportBundle(kb, (part) => file.write(part));
    const name = `librarian-${kb.now().toISOString().slice(0, 10)}.json`;
    return c.body(file.stream(), 200, { ...JSON_TYPE, "Content-Disposition": `attachment; filename="${name}"` });
  });
  return app;
}

function readJsonBody(file: TemporaryFile): unknown {
  try {
    return readRows(file.descriptor);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UserError(`The request's body is not JSON (${error.message}). Send one JSON object.`);
  }
}

function outcomeResponse(c: Context, { proposal, ...outcome }: Outcome): Response {
  return proposal ? c.json({ ...outcome, proposal: proposalJson(c, proposal) }, 201) : c.json(outcome);
}

function proposalJson(c: Context, proposal: Proposal): object {
  return isBrief(c) ? brief(headerOf(proposal)) : proposal;
}

function isBrief(c: Context): boolean {
  return ["1", "true"].includes(c.req.query("brief") ?? "");
}

function brief({ paths, signals, basis, ...header }: ProposalHeader): object {
  return { ...header, editCount: paths.length };
}
