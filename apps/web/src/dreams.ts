import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "@librarian/bundle";
import {
  approveProposal,
  changedPaths,
  headerOf,
  listProposals,
  type Proposal,
  type ProposalHeader,
  printWithTexts,
  readProposal,
  rejectProposal,
  rollBackProposal,
} from "@librarian/bundle/proposals";
import { exportBundle, fromExport, readExportJson } from "@librarian/bundle/transfer";
import type { Dreams, Outcome } from "@librarian/memory/dreams";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { checked, jsonBody } from "./body.ts";
import type { WebEnv } from "./guards.ts";
import { TemporaryFile } from "./temporary-file.ts";

const JSON_TYPE = { "Content-Type": "application/json" };
const count = z.coerce.number().int().min(0);
const paging = z.object({ offset: count.default(0), limit: count.default(Number.MAX_SAFE_INTEGER) });
const approval = z.object({ digest: z.string().optional(), paths: z.array(z.string()).optional() });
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
    const headers = await listProposals(kb, checked(c.req.query(), paging));
    if (isBrief(c)) return c.json(headers.map(brief));
    using file = new TemporaryFile();
    file.write("[");
    for (const [i, { id }] of headers.entries()) {
      if (i > 0) file.write(",");
      for (const part of printWithTexts(kb.root, await readProposal(kb, id))) file.write(part);
    }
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
    const page = { ...proposal, edits, editCount, stale: changedPaths(kb.root, proposal) };
    return jsonInParts(c, 200, printWithTexts(kb.root, page));
  });

  app.post("/dreams/propose", async (c) => outcomeResponse(c, kb, await dreams.dream("manual")));
  app.post("/dreams/guided", async (c) => {
    using file = new TemporaryFile();
    await file.receive(c.req.raw);
    const asked = checked(readJsonBody(file), guidedRequest);
    if (asked.mode !== "import") return outcomeResponse(c, kb, await dreams.guide(asked));
    return outcomeResponse(c, kb, await dreams.import(fromExport(asked.bundle), asked.strategy));
  });

  app.post("/dreams/:id/approve", async (c) => {
    const { digest, paths } = (await c.req.text()) ? await jsonBody(c, approval) : {};
    return proposalResponse(c, kb, await approveProposal(kb, c.req.param("id"), person, digest, paths));
  });
  app.post("/dreams/:id/reject", async (c) => proposalResponse(c, kb, await rejectProposal(kb, c.req.param("id"))));
  app.post("/dreams/:id/rollback", async (c) =>
    proposalResponse(c, kb, await rollBackProposal(kb, c.req.param("id"), person)),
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
    return readExportJson(file.descriptor);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UserError(`The request's body is not JSON (${error.message}). Send one JSON object.`);
  }
}

function outcomeResponse(c: Context, kb: KnowledgeBase, { proposal, ...outcome }: Outcome): Response {
  if (!proposal) return c.json(outcome);
  if (isBrief(c)) return c.json({ ...outcome, proposal: brief(headerOf(proposal)) }, 201);
  return jsonInParts(c, 201, printOutcome(outcome, printWithTexts(kb.root, proposal)));
}

function* printOutcome(outcome: Outcome, proposal: Iterable<string>): Generator<string> {
  yield `${JSON.stringify(outcome).slice(0, -1)},"proposal":`;
  yield* proposal;
  yield "}";
}

function proposalResponse(c: Context, kb: KnowledgeBase, proposal: Proposal): Response {
  return isBrief(c) ? c.json(brief(headerOf(proposal))) : jsonInParts(c, 200, printWithTexts(kb.root, proposal));
}

/** Sends JSON that may be larger than memory. Each part is made when the client is ready for it. */
function jsonInParts(c: Context, status: 200 | 201, parts: Iterator<string>): Response {
  const body = new ReadableStream({
    pull(controller): void {
      const { done, value } = parts.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
  return c.body(body, status, JSON_TYPE);
}

function isBrief(c: Context): boolean {
  return ["1", "true"].includes(c.req.query("brief") ?? "");
}

function brief({ paths, signals, basis, waiting, ...header }: ProposalHeader): object {
  return { ...header, editCount: paths.length };
}
