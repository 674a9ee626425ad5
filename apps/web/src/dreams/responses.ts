import type { KnowledgeBase } from "@librarian/bundle";
import { headerOf, type Proposal, printWithTexts } from "@librarian/bundle/proposals";
import type { Outcome } from "@librarian/memory/dreams";
import type { Context } from "hono";
import { briefOf } from "./review-page.ts";

export const JSON_TYPE = { "Content-Type": "application/json" };

/** 201 with the new proposal, or 200 with the reason why there is none. */
export function outcomeResponse(c: Context, kb: KnowledgeBase, { proposal, ...outcome }: Outcome): Response {
  if (!proposal) return c.json(outcome);
  if (isBrief(c)) return c.json({ ...outcome, proposal: briefOf(headerOf(proposal)) }, 201);
  return jsonInParts(c, 201, printOutcome(outcome, printWithTexts(kb.root, proposal)));
}

function* printOutcome(outcome: Outcome, proposal: Iterable<string>): Generator<string> {
  yield `${JSON.stringify(outcome).slice(0, -1)},"proposal":`;
  yield* proposal;
  yield "}";
}

export function proposalResponse(c: Context, kb: KnowledgeBase, proposal: Proposal): Response {
  return isBrief(c) ? c.json(briefOf(headerOf(proposal))) : jsonInParts(c, 200, printWithTexts(kb.root, proposal));
}

/** Sends JSON that may be larger than memory. Each part is made when the client is ready for it. */
export function jsonInParts(c: Context, status: 200 | 201, parts: Iterator<string>): Response {
  const body = new ReadableStream({
    pull(controller): void {
      const { done, value } = parts.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
  return c.body(body, status, JSON_TYPE);
}

/** Whether the client wants proposals without their files. */
export function isBrief(c: Context): boolean {
  return ["1", "true"].includes(c.req.query("brief") ?? "");
}
