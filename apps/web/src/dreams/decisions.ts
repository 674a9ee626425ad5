import { withEol } from "@librarian/base/encoding";
import { redact } from "@librarian/base/secrets/redact";
import type { KnowledgeBase } from "@librarian/bundle";
import {
  approveProposal,
  editAt,
  editProposedText,
  groupsHolding,
  readProposal,
  rejectProposal,
  rollBackProposal,
} from "@librarian/bundle/proposals";
import type { Dreams } from "@librarian/memory/dreams";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import { outcomeResponse, proposalResponse } from "./responses.ts";
import { textsOf } from "./review-page.ts";

/** Groups are chosen by the files that they hold (`paths`), or by those that they do not (`except`). */
const choice = z.object({ paths: z.array(z.string()).optional(), except: z.array(z.string()).optional() });
const decision = choice.extend({ digest: z.string().optional() });
const shownDigest = z.string("give the digest of the version that you have read").min(1);
const sendBack = choice.extend({ digest: shownDigest, comment: z.string().optional() });
const textEdit = z.object({ digest: shownDigest, path: z.string(), raw: z.string() });

/** What a person does with a proposal. These are the only callers of approve, reject and rollback. */
export function decisionRoutes(kb: KnowledgeBase, dreams: Dreams, person: string): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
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
    const paths = await chosenPaths(kb, id, chosen);
    return outcomeResponse(c, kb, await dreams.sendBack({ id, digest, comment, paths }));
  });
  app.post("/dreams/:id/approve", async (c) => {
    const id = c.req.param("id");
    const { digest, ...chosen } = await decisionOf(c);
    const paths = await chosenPaths(kb, id, chosen);
    return proposalResponse(c, kb, await approveProposal(kb, id, person, digest, paths));
  });
  app.post("/dreams/:id/reject", async (c) =>
    proposalResponse(c, kb, await rejectProposal(kb, c.req.param("id"), (await decisionOf(c)).digest)),
  );
  app.post("/dreams/:id/rollback", async (c) =>
    proposalResponse(c, kb, await rollBackProposal(kb, c.req.param("id"), person)),
  );
  return app;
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
