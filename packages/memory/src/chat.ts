import { localDay } from "@librarian/base/day";
import { messageOf, UserError } from "@librarian/base/errors";
import { redact } from "@librarian/base/secrets/redact";
import { clip } from "@librarian/base/text";
import { type Committed, Draft, undoneChanges } from "@librarian/bundle";
import { quote, type WorkerEvent } from "@librarian/harness";
import type { Step } from "@librarian/okf-mcp";
import { checkAndRedact, redactionNote, refuseInsideWorker } from "./input.ts";
import { fillTemplate, passagesOf, projectLayout } from "./prompt.ts";
import template from "./prompts/chat.md" with { type: "text" };
import { citationsIn } from "./query/citations.ts";
import { saveTrace } from "./trace.ts";
import type { Memory } from "./types.ts";

/** How many characters of the prompt go to all earlier turns, to each of them, and to passages. */
const EARLIER_CHARS = 8000;
const TURN_CHARS = 2500;
const PASSAGE_CHARS = 8000;

export interface ChatMessage {
  role: "user" | "assistant";
  content: string;
  /** The change that an earlier reply made. The worker is told when it has been undone since. */
  changeId?: string;
}

/** An earlier message as the prompt has it. */
type EarlierTurn = Pick<ChatMessage, "role" | "content"> & { undone?: true };

/** What happens during a turn: the worker's text and tool calls, and each tool step once it is done. */
export type ChatEvent = WorkerEvent | { type: "step"; step: Step };

export interface ChatReply {
  answer: string;
  /** All that the turn wrote is this one change. */
  changeId?: string;
  filesChanged: string[];
  /** The paths that the answer names and that do not exist, apart from those that the turn deleted. */
  missing: string[];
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
  const { kb } = memory;
  const last = messages.at(-1);
  if (last?.role !== "user") throw new UserError("messages must end with a message whose role is user.");
  const { text: message, found } = checkAndRedact("The message", last.content);
  const earlier = latestTurns(messages.slice(0, -1), undoneChanges(kb.root));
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

  const committed = await save(memory, draft, `Chat: ${clip(message, 160)}`).catch((error) => {
    saveTrace(kb.root, { ...trace, error: messageOf(error) });
    throw error;
  });
  return {
    answer: turn.text.trim(),
    changeId: committed?.files.length ? committed.id : undefined,
    filesChanged: committed?.files.map(({ path }) => path) ?? [],
    missing: citationsIn(turn.text, draft).missing.filter((path) => !draft.deleted.includes(path)),
    steps: trace.steps,
    toolEvents,
    traceId: trace.id,
    sessionId: turn.sessionId ?? trace.id,
    warnings: [redactionNote(found), ...(committed?.warnings ?? [])].filter(Boolean),
  };
}

async function save({ kb, actor }: Memory, draft: Draft, summary: string): Promise<Committed | undefined> {
  const change = await draft.close(actor, summary);
  return change.edits.length > 0 ? kb.commit(change, { merge: true }) : undefined;
}

/** As many of the latest turns as fit, without their secrets. */
function latestTurns(messages: ChatMessage[], undone: Map<string, string>): EarlierTurn[] {
  const turns: EarlierTurn[] = [];
  let left = EARLIER_CHARS;
  for (const { role, content, changeId } of messages.toReversed()) {
    const turn: EarlierTurn = { role, content: clip(redact(content.toWellFormed()).text, TURN_CHARS) };
    if (changeId && undone.has(changeId)) turn.undone = true;
    left -= quote(turn).length + 2;
    if (left < 0) break;
    turns.unshift(turn);
  }
  return turns;
}
