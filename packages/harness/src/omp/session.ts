import { setTimeout as sleep } from "node:timers/promises";
import { type Session, type SessionContext, STEP_LIMIT } from "../adapter.ts";
import type { Child } from "../child.ts";
import { lacksModel, modelFailure, noAnswer, outOfSteps } from "../failure.ts";
import { compareTools, lostTools, withoutPrefix, wrongTools } from "../toolset.ts";
import { HarnessError, type Usage, type WorkerEvent } from "../types.ts";
import { decline, type Frame, joinChunks, type Message, textOf } from "./protocol.ts";

const POLL_MS = 50;

/** Waits for OMP to be ready, and then for up to `toolsWaitMs` until its tools are exactly ours. */
export async function openSession(
  child: Child,
  context: SessionContext,
  toolsWaitMs: number,
  signal: AbortSignal,
): Promise<Session> {
  const replies = new Map<string | undefined, Frame>();
  let lastId = 0;
  let ready: Frame | undefined;
  let onEvent: (frame: Frame) => void = () => {};

  child.listen(
    joinChunks((frame) => {
      const refusal = decline(frame);
      if (refusal) child.send(refusal);
      else if (frame.type === "ready") ready = frame;
      else if (frame.type === "response") replies.set(frame.id, frame);
      else onEvent(frame);
    }),
  );

  function send(command: object): string {
    lastId++;
    const id = `r${lastId}`;
    child.send({ id, ...command });
    return id;
  }

  async function call(command: object, signal: AbortSignal): Promise<Frame["data"]> {
    const id = send(command);
    const { success, data, error } = await child.until(() => replies.get(id), signal);
    replies.delete(id);
    if (!success) throw modelFailure(context, error ?? "");
    return data;
  }

  /** `ready` does not wait for servers, and OMP lists an earlier run's tools from its cache until ours has answered. */
  async function awaitOurTools(waitMs: number, signal: AbortSignal): Promise<string | undefined> {
    const deadline = performance.now() + waitMs;
    while (true) {
      const state = await call({ type: "get_state" }, signal);
      const difference = compareTools(state?.dumpTools?.map((tool) => tool.name) ?? [], context);
      if (difference.exact) return state?.sessionId;
      if (difference.foreign || performance.now() >= deadline) throw wrongTools(context, difference);
      await sleep(POLL_MS);
    }
  }

  const { supportedProtocolVersions } = await child.until(() => ready, signal).catch(explainExit(context));
  // Version 1 cuts the middle out of a frame that is over 1 MiB.
  if (supportedProtocolVersions?.includes(2)) await call({ type: "negotiate_protocol", protocolVersion: 2 }, signal);
  await awaitOurTools(toolsWaitMs, signal);

  const progress: TurnState = { replies: [], toolCalls: 0 };
  let sessionId: string | undefined;
  let running = false;
  return {
    child,
    totals: () => ({ toolCalls: progress.toolCalls, usage: usageOf(progress.replies), sessionId }),
    interrupt() {
      if (running) send({ type: "abort" });
    },
    async turn(text, emit, signal) {
      sessionId = await awaitOurTools(0, signal);
      onEvent = (frame) => observe(progress, frame, context.toolPrefix, emit);
      running = true;
      const id = send({ type: "prompt", message: escapeModelMentions(text) });
      // A prompt is accepted at once, and may be refused later under the same id.
      const over = () => progress.over ?? refusalOf(replies.get(id), context);
      const outcome = await child.until(over, signal);
      if (outcome instanceof HarnessError) throw outcome;
      if (outcome === "out of steps") throw outOfSteps(context);
      running = false;
      const answer = answerOf(progress.replies.at(-1), context);
      if (outcome === "failed") throw noAnswer(context, "its turn was cut short");
      if (progress.connectionError) throw lostTools(context, progress.connectionError);
      return answer;
    },
  };
}

/** What a turn has shown so far. */
interface TurnState {
  /** The model's messages. */
  replies: Message[];
  toolCalls: number;
  /** Why the latest tool call did not reach our server, if it did not. */
  connectionError?: string;
  over?: "ended" | "failed" | "out of steps";
}

function observe(progress: TurnState, frame: Frame, toolPrefix: string, emit: (event: WorkerEvent) => void): void {
  const call = { id: frame.toolCallId ?? "", name: withoutPrefix(frame.toolName ?? "", toolPrefix) };
  const { type, message, result, assistantMessageEvent: update } = frame;
  if (type === "message_update" && update?.type === "text_delta" && update.delta) {
    emit({ type: "text", delta: update.delta });
  } else if (type === "tool_execution_start") {
    progress.toolCalls++;
    emit({ type: "tool-start", ...call });
  } else if (type === "tool_execution_end") {
    // Tools that came from OMP's cache are listed even when their server never started.
    const connectionError = frame.isError && result?.details?.serverName && !result.details.rawContent;
    progress.connectionError = connectionError ? textOf(result.content) : undefined;
    emit({ type: "tool-end", ...call });
  } else if (type === "message_end" && message?.role === "assistant") {
    progress.replies.push(message);
    if (progress.replies.length >= STEP_LIMIT) progress.over ??= "out of steps";
  } else if (type === "agent_end" && frame.isTerminal !== false) {
    progress.over ??= "ended";
  } else if (type === "prompt_result" && (frame.status === "error" || frame.status === "aborted")) {
    // From 18.3 this can be the only sign of a prompt that failed before the agent ran.
    progress.over ??= "failed";
  }
}

/** OMP replaces `^provider/model` with a tag of its own. */
function escapeModelMentions(text: string): string {
  return text.replace(/(?<=\s)\^(?=[^\s^]+\/)/g, "\\u005e");
}

/** With no model to call, OMP says so on stderr and exits before it is ready. */
function explainExit(context: SessionContext): (error: unknown) => never {
  return (error) => {
    const said = error instanceof HarnessError ? error.message.split("It said: ")[1] : undefined;
    throw said && lacksModel(said) ? modelFailure(context, said) : error;
  };
}

function refusalOf(reply: Frame | undefined, context: SessionContext): HarnessError | undefined {
  if (reply?.success === false) return modelFailure(context, reply.error ?? "");
  if (reply?.data?.agentInvoked === false) return noAnswer(context, "OMP took the prompt for a command");
  return undefined;
}

function answerOf(last: Message | undefined, context: SessionContext): string {
  if (last?.stopReason === "error") throw modelFailure(context, last.errorMessage ?? "", last.errorStatus);
  if (last?.stopReason === "length") throw noAnswer(context, "the reply ran past the model's output limit");
  if (last?.stopReason !== "stop") throw noAnswer(context, "its turn was cut short");
  const text = textOf(last.content).trim();
  if (text === "") throw noAnswer(context, "the model's reply was empty");
  return text;
}

function usageOf(replies: Message[]): Usage {
  const sum = (count: (usage: Message["usage"]) => number | undefined) =>
    replies.reduce((total, reply) => total + (count(reply.usage) ?? 0), 0);
  return {
    inputTokens: sum((usage) => usage?.input),
    outputTokens: sum((usage) => usage?.output),
    totalTokens: sum((usage) => usage?.totalTokens),
    // An interrupted turn ends with a message that no request was made for.
    requests: replies.filter((reply) => reply.stopReason !== "aborted").length,
    cost: sum((usage) => usage?.cost?.total) || undefined,
  };
}
