import { localDay } from "@librarian/base/day";
import { UserError } from "@librarian/base/errors";
import { redact } from "@librarian/base/redact";
import { clip } from "@librarian/base/text";
import { type Committed, Draft } from "@librarian/bundle";
import { quote, type WorkerEvent } from "@librarian/harness";
import type { Step } from "@librarian/okf-mcp";
import { checkAndRedact, redactionNote, refuseInsideWorker } from "./input.ts";
import { fillTemplate, passagesOf, projectLayout } from "./prompt.ts";
import template from "./prompts/chat.md" with { type: "text" };
import type { Memory } from "./types.ts";

/** How many characters of the prompt go to all earlier turns, to each of them, and to passages. */
const EARLIER_CHARS = 8000;
const TURN_CHARS = 2500;
const PASSAGE_CHARS = 8000;

export interface ChatMessage {
  role: "user" | "assistant";
  content: string;
}

/** What happens during a turn: the worker's text and tool calls, and each tool step once it is done. */
export type ChatEvent = WorkerEvent | { type: "step"; step: Step };

export interface ChatReply {
  answer: string;
  /** All that the turn wrote is this one change. */
  changeId?: string;
  filesChanged: string[];
  steps: Step[];
  toolEvents: WorkerEvent[];
  traceId: string;
  sessionId: string;
  warnings: string[];
}

/** Answers the last of `messages` on a fresh worker. A turn that fails or is cancelled writes nothing. */
export async function chat(
  memory: Memory,
  messages: ChatMessage[],
  { signal, onEvent }: { signal?: AbortSignal; onEvent?: (event: ChatEvent) => void } = {},
): Promise<ChatReply> {
  refuseInsideWorker(memory);
  const { kb, actor } = memory;
  const last = messages.at(-1);
  if (last?.role !== "user") throw new UserError("messages must end with a message whose role is user.");
  const { text: message, found } = checkAndRedact("The message", last.content);
  const earlier = latestTurns(messages.slice(0, -1));
  const draft = new Draft(kb, { access: "write" });
  const toolEvents: WorkerEvent[] = [];

  const prompt = async (): Promise<string> => {
    // A short follow-up, such as "And who owns it?", is searched together with the question before it.
    const context = message.length < 80 ? earlier.findLast(({ role }) => role === "user")?.content : "";
    const { hits } = await kb.search({ text: `${message} ${clip(context ?? "", 300)}`, limit: 8, perDocument: 2 });
    const passages = passagesOf(hits, PASSAGE_CHARS);
    for (const { path } of passages) draft.seen.add(path);
    const today = localDay(kb.now());
    const layout = await projectLayout(kb, undefined);
    return fillTemplate(template, { today, layout, passages, earlier, message });
  };
  const { turn, trace } = await memory.workers.run({
    kind: "chat",
    input: message,
    draft,
    prompt,
    signal,
    onStep: (step) => onEvent?.({ type: "step", step }),
    onEvent: (event) => {
      if (event.type !== "text") toolEvents.push(event);
      onEvent?.(event);
    },
  });

  const change = await draft.close(actor, `Chat: ${clip(message, 160)}`);
  const committed: Committed | undefined = change.edits.length ? await kb.commit(change, { merge: true }) : undefined;
  return {
    answer: turn.text.trim(),
    changeId: committed?.files.length ? committed.id : undefined,
    filesChanged: committed?.files.map(({ path }) => path) ?? [],
    steps: trace.steps,
    toolEvents,
    traceId: trace.id,
    sessionId: turn.sessionId ?? trace.id,
    warnings: [redactionNote(found), ...(committed?.warnings ?? [])].filter(Boolean),
  };
}

/** As many of the latest turns as fit, without their secrets. */
function latestTurns(messages: ChatMessage[]): ChatMessage[] {
  const turns: ChatMessage[] = [];
  let left = EARLIER_CHARS;
  for (const { role, content } of messages.toReversed()) {
    const turn = { role, content: clip(redact(content.toWellFormed()).text, TURN_CHARS) };
    left -= quote(turn).length + 2;
    if (left < 0) break;
    turns.unshift(turn);
  }
  return turns;
}
