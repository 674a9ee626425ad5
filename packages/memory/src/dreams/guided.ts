import { localDay } from "@librarian/base/day";
import { Draft } from "@librarian/bundle";
import { propose } from "@librarian/bundle/proposals";
import { fillTemplate, layoutOf, passagesOf } from "../prompt.ts";
import type { Memory } from "../types.ts";
import { summaryOf, unchangedOutcome } from "./consolidate.ts";
import template from "./prompts/guided.md" with { type: "text" };
import type { Outcome, Watch } from "./types.ts";

/** What a person wants added or corrected, already checked and redacted. */
export interface GuidedRequest {
  intent: "add" | "update";
  text: string;
  suggestedPath?: string;
  remarks: string[];
}

/** Has a worker draft a person's addition or correction, and stores it as a proposal. The inbox is not involved. */
export async function guidedEdit(
  memory: Memory,
  { intent, text, suggestedPath, remarks }: GuidedRequest,
  watch: Watch,
): Promise<Outcome> {
  const { kb, actor } = memory;
  const draft = new Draft(kb, { access: "proposal" });
  const prompt = async (): Promise<string> => {
    const { hits } = await kb.search({ text: text.slice(0, 2000), limit: 8 });
    const passages = passagesOf(hits, 9000);
    for (const { path } of passages) draft.seen.add(path);
    const today = localDay(kb.now());
    const layout = layoutOf(await kb.inventory());
    return fillTemplate(template, {
      today,
      layout,
      passages,
      request: { intent, suggested_path: suggestedPath, text },
    });
  };
  const { turn, trace } = await memory.workers.run({ kind: intent, input: text, draft, prompt, ...watch });
  const summary = summaryOf(turn.text);
  const proposal = await propose(kb, {
    kind: intent,
    instruction: text,
    summary,
    reasons: [`A person asked for this ${intent === "add" ? "addition" : "correction"}.`, ...remarks],
    traceId: trace.id,
    sessionId: turn.sessionId,
    edits: (await draft.close(actor, summary)).edits,
  });
  return proposal ? { ran: true, proposal, traceId: trace.id } : unchangedOutcome(summary, trace.id);
}
