// What a note and a question cost in model requests and characters, on a real harness.

import type { Corpus } from "./corpus.ts";
import { figureOf } from "./figure.ts";
import type { Entrant } from "./measure.ts";
import { Session } from "./session.ts";
import { setStage } from "./stage.ts";
import type { Cost, CostResult, ToolCall } from "./types.ts";

const ROUNDS = 5;
const REPLY = "The scripted reply.";

/** The model does as its prompt asks, in one reply. Any further request is therefore Librarian's doing or the harness's. */
export async function measureCost(entrant: Entrant, corpus: Corpus, backend: string): Promise<CostResult> {
  console.error(`  librarian: cost on ${backend}`);
  using stage = await setStage(entrant, backend);
  await using session = await Session.open(stage.server({ waitingWorker: false }), entrant.cap);
  const costOf = async (call: ToolCall, edits: object[]): Promise<Cost> => {
    stage.model.script = [{ calls: [...edits, { name: "finish", args: { reply: REPLY } }] }, REPLY];
    const first = stage.model.requests.length;
    const reply = await session.call(call);
    if (!reply.startsWith(REPLY)) throw new Error(`${call[0]} did not give the model's reply: ${reply.slice(0, 300)}`);
    const sizes = stage.model.requests.slice(first).map(stage.sizeOf);
    return { requests: sizes.length, chars: sizes.reduce((sum, size) => sum + size, 0) };
  };
  const medianOf = (costs: Cost[]): Cost => ({
    requests: figureOf(costs.map(({ requests }) => requests)).median,
    chars: figureOf(costs.map(({ chars }) => chars)).median,
  });

  const notes: Cost[] = [];
  const questions: Cost[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { text } = corpus.question(2000 + round);
    // A project of its own keeps the notes that other rows left in the inbox out of this turn.
    const note = { content: `On ${backend}, ${text} was set to ${round}.`, project: "cost" };
    const concept = { path: `/cost/${backend}-${round}.md`, frontmatter: { type: "Fact" }, body: note.content };
    const write = { name: "write_concept", args: { ...concept, log_summary: "Stored it" } };
    notes.push(await costOf(["memory_add", note], [write]));
    questions.push(await costOf(["memory_query", { question: text }], []));
  }
  return { harness: backend, size: corpus.size, note: medianOf(notes), question: medianOf(questions) };
}
