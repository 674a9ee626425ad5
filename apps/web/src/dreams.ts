import { withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { redact } from "@librarian/base/redact";
import type { KnowledgeBase } from "@librarian/bundle";
import {
  approveProposal,
  changedPaths,
  contentOf,
  editAt,
  editProposedText,
  groupsHolding,
  headerOf,
  listProposals,
  loadContent,
  type Proposal,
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
import { briefOf, reviewPage, textsOf } from "./review-page.ts";
import { TemporaryFile } from "./temporary-file.ts";
import { importUpload } from "./upload.ts";

const JSON_TYPE = { "Content-Type": "application/json" };
const count = z.coerce.number().int().min(0);
const paging = z.object({ offset: count.default(0), limit: count.default(Number.MAX_SAFE_INTEGER) });
const reviewQuery = z.object({
  offset: count.default(0),
  limit: count.max(200).default(50),
  filter: z.string().default(""),
});
const fileQuery = z.object({ path: z.string("give a file's path"), version: z.enum(["before", "after"]).optional() });
/** Groups are chosen by the files that they hold (`paths`), or by those that they do not (`except`). */
const choice = z.object({ paths: z.array(z.string()).optional(), except: z.array(z.string()).optional() });
const decision = choice.extend({ digest: z.string().optional() });
const shownDigest = z.string("give the digest of the version that you have read").min(1);
const sendBack = choice.extend({ digest: shownDigest, comment: z.string().optional() });
const textEdit = z.object({ digest: shownDigest, path: z.string(), raw: z.string() });
// Any strategy other than "replace" means "merge", which deletes nothing.
const strategy = z.enum(["merge", "replace"]).catch("merge");
const upload = z.object({
  name: z
    .string("give the file's name")
    .regex(/^[^./\0][^/\0]{0,200}$/, "give a file's name that has no folder and is not hidden"),
  strategy,
});
const guidedRequest = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("add"), content: z.string(), suggestedPath: z.string().optional() }),
  z.object({ mode: z.literal("update"), instruction: z.string() }),
  z.object({ mode: z.literal("maintain"), focus: z.string().optional() }),
  z.object({ mode: z.literal("import"), bundle: z.unknown(), strategy }),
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
  app.get("/dreams/status", (c) => c.json(dreams.status()));
  app.get("/dreams/signals", async (c) => c.json(await dreams.preview()));
  app.get("/dreams/silenced", async (c) => c.json(await dreams.silenced()));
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

  app.post("/dreams/propose", async (c) => outcomeResponse(c, kb, await dreams.dream("manual")));
  app.post("/dreams/guided", async (c) => {
    using file = new TemporaryFile();
    await file.receive(c.req.raw);
    const asked = checked(readJsonBody(file), guidedRequest);
    if (asked.mode !== "import") return outcomeResponse(c, kb, await dreams.guide(asked));
    return outcomeResponse(c, kb, await dreams.import(fromExport(asked.bundle), asked.strategy));
  });

  app.post("/dreams/import", async (c) => {
    const query = checked(c.req.query(), upload);
    using file = new TemporaryFile();
    await file.receive(c.req.raw);
    return outcomeResponse(c, kb, await importUpload({ kb, dreams }, file, query));
  });
  app.post("/dreams/cancel", (c) => c.json({ cancelled: dreams.cancel() }));
  app.post("/dreams/raise", async (c) => {
    await dreams.raiseAgain((await jsonBody(c, z.object({ key: z.string() }))).key);
    return c.json(await dreams.silenced());
  });

  app.post("/dreams/:id/edit", async (c) => {
    const id = c.req.param("id");
    const { digest, path, raw } = await jsonBody(c, textEdit);
    const proposed = textsOf(kb.root, editAt(await readProposal(kb, id), path))?.after ?? "";
    const { text, found } = redact(withEol(raw), withEol(proposed));
    const proposal = await editProposedText(kb, id, { digest, path, text, actor: person });
    const warnings = found.length > 0 ? [`Redacted what looked like a secret: ${found.join(", ")}.`] : [];
    return proposalResponse(c, kb, Object.assign(proposal, { warnings }));
  });
  app.post("/dreams/:id/revise", async (c) => {
    const id = c.req.param("id");
    const { digest, comment, ...chosen } = await jsonBody(c, sendBack);
    return outcomeResponse(
      c,
      kb,
      await dreams.sendBack({ id, digest, comment, paths: await chosenPaths(kb, id, chosen) }),
    );
  });
  app.post("/dreams/:id/approve", async (c) => {
    const id = c.req.param("id");
    const { digest, ...chosen } = await decisionOf(c);
    return proposalResponse(c, kb, await approveProposal(kb, id, person, digest, await chosenPaths(kb, id, chosen)));
  });
  app.post("/dreams/:id/reject", async (c) =>
    proposalResponse(c, kb, await rejectProposal(kb, c.req.param("id"), (await decisionOf(c)).digest)),
  );
  app.post("/dreams/:id/rollback", async (c) =>
    proposalResponse(c, kb, await rollBackProposal(kb, c.req.param("id"), person)),
  );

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
  if (isBrief(c)) return c.json({ ...outcome, proposal: briefOf(headerOf(proposal)) }, 201);
  return jsonInParts(c, 201, printOutcome(outcome, printWithTexts(kb.root, proposal)));
}

function* printOutcome(outcome: Outcome, proposal: Iterable<string>): Generator<string> {
  yield `${JSON.stringify(outcome).slice(0, -1)},"proposal":`;
  yield* proposal;
  yield "}";
}

function proposalResponse(c: Context, kb: KnowledgeBase, proposal: Proposal): Response {
  return isBrief(c) ? c.json(briefOf(headerOf(proposal))) : jsonInParts(c, 200, printWithTexts(kb.root, proposal));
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

/** A decision may come with no body. */
async function decisionOf(c: Context): Promise<z.infer<typeof decision>> {
  return (await c.req.text()) ? jsonBody(c, decision) : {};
}

/** The files whose groups a request chooses. Undefined when it makes no choice. */
async function chosenPaths(
  kb: KnowledgeBase,
  id: string,
  { paths, except }: z.infer<typeof choice>,
): Promise<string[] | undefined> {
  if (!except) return paths;
  const proposal = await readProposal(kb, id);
  const leftOut = groupsHolding(proposal, except);
  const unwanted = new Set(proposal.edits.filter(({ group }) => leftOut.has(group)).map(({ path }) => path));
  return (paths ?? proposal.paths).filter((path) => !unwanted.has(path));
}
