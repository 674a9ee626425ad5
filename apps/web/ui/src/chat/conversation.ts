import { messageOf } from "@librarian/base/errors";
import type { ChatMessage, ChatReply } from "@librarian/memory/chat";
import type { Step } from "@librarian/okf-mcp";
import type { ChatLine } from "../../../src/routes/chat.ts";
import { request, writes } from "../kit/api.ts";
import { keep, recall, Store } from "../kit/state/store.ts";
import { token } from "../kit/state/token.ts";

/** A message and what came of it. It is under way until it has a `reply` or an `error`. */
export interface Turn {
  message: string;
  steps: Step[];
  /** What the worker has said since its last tool call. */
  text: string;
  /** The tool that is running. */
  tool?: string;
  reply?: Pick<ChatReply, "changeId" | "traceId" | "warnings"> & Partial<Pick<ChatReply, "missing">>;
  error?: string;
  /** The turn ended without the service's last word, so it may have written something. */
  cutOff?: boolean;
}

const stored: Turn[] = JSON.parse(recall("chat", "sessionStorage") ?? "[]");
const CUT_OFF = "The connection ended before the answer did. Memory › Changes shows whether anything was written.";

/** The conversation of this tab. It outlives the view, so a turn goes on while the person reads elsewhere. */
export const turns = new Store(
  stored.map((turn) => (isRunning(turn) ? { ...turn, error: CUT_OFF, cutOff: true } : turn)),
);
turns.subscribe(() => keep("chat", JSON.stringify(turns.value), "sessionStorage"));
token.subscribe(() => token.value || reset());

let running: AbortController | undefined;

export function isRunning(turn?: Turn): boolean {
  return turn !== undefined && !turn.reply && !turn.error;
}

export function stop(): void {
  running?.abort();
}

export function reset(): void {
  stop();
  turns.set([]);
}

/** Sends a message, and follows its turn to the end. */
export async function send(message: string): Promise<void> {
  const messages = turns.value
    .filter(({ reply }) => reply)
    .flatMap((turn): ChatMessage[] => [
      { role: "user", content: turn.message },
      { role: "assistant", content: turn.text, changeId: turn.reply?.changeId },
    ]);
  let turn: Turn = { message, steps: [], text: "" };
  const update = (changes: Partial<Turn>): void => {
    const old = turn;
    turn = { ...old, ...changes };
    turns.set(turns.value.map((other) => (other === old ? turn : other)));
  };
  turns.set([...turns.value, turn]);
  running = new AbortController();
  const { signal } = running;
  try {
    const response = await request("/api/chat", {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/x-ndjson" },
      body: JSON.stringify({ messages: [...messages, { role: "user", content: message }] }),
      signal,
    });
    await readLines(response, (line) => update(changesBy(line, turn))).catch(() => {});
    signal.throwIfAborted();
    if (isRunning(turn)) update({ error: CUT_OFF, cutOff: true });
  } catch (error) {
    if (isRunning(turn))
      update({
        error: signal.aborted ? "Stopped. A turn that is stopped before its end writes nothing." : messageOf(error),
      });
  }
  writes.set(writes.value + 1);
}

function changesBy(line: ChatLine, turn: Turn): Partial<Turn> {
  switch (line.type) {
    case "text":
      return { text: turn.text + line.delta };
    case "tool-start":
      return { tool: line.name, text: "" };
    case "tool-end":
      return { tool: undefined };
    case "step":
      return { steps: [...turn.steps, line.step] };
    case "error":
      return { error: `${line.error.replace(/(?<![.!?])$/, ".")} Nothing was written.` };
    case "done": {
      const { answer, steps, changeId, traceId, warnings, missing } = line.reply;
      return { text: answer, steps, reply: { changeId, traceId, warnings, missing } };
    }
  }
}

async function readLines(response: Response, onLine: (line: ChatLine) => void): Promise<void> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) onLine(JSON.parse(line));
  }
}
