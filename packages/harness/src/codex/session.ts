import { type Session, type SessionContext, STEP_LIMIT } from "../adapter.ts";
import type { Child } from "../child.ts";
import { excerpt } from "../excerpt.ts";
import { modelFailure, noAnswer, outOfSteps, planLimit } from "../failure.ts";
import { SERVER_NAME } from "../locate.ts";
import systemPrompt from "../system-prompt.md" with { type: "text" };
import { lostTools, requireOurTools } from "../toolset.ts";
import { HarnessError, type Usage, type WorkerEvent } from "../types.ts";
import type { CallOrder } from "./call-order.ts";
import { decline, type Frame, type Notice, type Result, resetTime, type TurnEnd } from "./protocol.ts";

/** Opens a thread on an app server, and resolves once our server is its only one, with exactly our tools. */
export async function openSession(
  child: Child,
  context: SessionContext,
  order: CallOrder,
  signal: AbortSignal,
): Promise<Session> {
  const replies = new Map<Frame["id"], Frame>();
  const progress: TurnState = { toolCalls: 0, text: "" };
  let lastId = 0;
  let emit: (event: WorkerEvent) => void = () => {};

  child.listen((frame: Frame) => {
    trackCalls(order, frame.params ?? {}, context.tools);
    const refusal = decline(frame);
    if (refusal) child.send(refusal);
    else if (frame.method) observe(progress, frame.method, frame.params ?? {}, emit);
    else replies.set(frame.id, frame);
  });

  function send(method: string, params: object): number {
    lastId++;
    child.send({ id: lastId, method, params });
    return lastId;
  }

  async function call(method: string, params: object, signal: AbortSignal): Promise<Result> {
    const id = send(method, params);
    const { result = {}, error } = await child.until(() => replies.get(id), signal);
    if (!error) return result;
    const reason = error.message ?? "";
    if (reason.includes(SERVER_NAME)) throw lostTools(context, reason);
    throw new HarnessError("crashed", `Codex refused ${method}. Check ${context.profile}. It said: ${excerpt(reason)}`);
  }

  const client = { clientInfo: { name: "librarian", version: "1" }, capabilities: { experimentalApi: true } };
  await call("initialize", client, signal);
  child.send({ method: "initialized" });
  const opening = {
    cwd: child.cwd,
    ephemeral: true,
    experimentalRawEvents: true,
    baseInstructions: systemPrompt.trim(),
  };
  const threadId = (await call("thread/start", opening, signal)).thread?.id;
  const { data: servers = [] } = await call("mcpServerStatus/list", { threadId, detail: "toolsAndAuthOnly" }, signal);
  const offered = servers.flatMap(({ name, tools }) => Object.keys(tools).map((tool) => `${name}/${tool}`));
  requireOurTools(offered, context);

  return {
    child,
    totals: () => ({ toolCalls: progress.toolCalls, usage: progress.usage, sessionId: threadId }),
    interrupt() {
      if (progress.turnId && !progress.end) send("turn/interrupt", { threadId, turnId: progress.turnId });
    },
    async turn(text, onEvent, signal) {
      emit = onEvent;
      await call("turn/start", { threadId, input: [{ type: "text", text: escapeSkillMentions(text) }] }, signal);
      const outOfRequests = () => (progress.usage?.requests ?? 0) >= STEP_LIMIT || undefined;
      const end = await child.until(() => progress.end ?? outOfRequests(), signal);
      if (end === true) throw outOfSteps(context);
      return answerOf(end, progress, context);
    },
  };
}

/** What a turn has shown so far. */
interface TurnState {
  turnId?: string;
  toolCalls: number;
  /** The model's latest message, unless a tool call has followed it. */
  text: string;
  usage?: Usage;
  limits?: Notice["rateLimits"];
  /** Why the latest tool call did not reach our server, if it did not. */
  connectionError?: string;
  end?: TurnEnd;
}

function observe(progress: TurnState, method: string, notice: Notice, emit: (event: WorkerEvent) => void): void {
  const { item, tokenUsage } = notice;
  const call = { id: item?.id ?? "", name: item?.tool ?? "" };
  if (method === "turn/started") {
    progress.turnId = notice.turn?.id;
  } else if (method === "item/agentMessage/delta" && notice.delta) {
    emit({ type: "text", delta: notice.delta });
  } else if (method === "item/completed" && item?.type === "agentMessage") {
    progress.text = item.text ?? "";
  } else if (method === "item/started" && item?.type === "mcpToolCall") {
    progress.toolCalls++;
    progress.text = "";
    emit({ type: "tool-start", ...call });
  } else if (method === "item/completed" && item?.type === "mcpToolCall") {
    progress.connectionError = item.error?.message;
    emit({ type: "tool-end", ...call });
  } else if (tokenUsage && tokenUsage.total.totalTokens !== progress.usage?.totalTokens) {
    const { inputTokens, outputTokens, totalTokens } = tokenUsage.total;
    progress.usage = { inputTokens, outputTokens, totalTokens, requests: (progress.usage?.requests ?? 0) + 1 };
  } else if (method === "account/rateLimits/updated") {
    progress.limits = notice.rateLimits;
  } else if (method === "turn/completed") {
    progress.end = notice.turn;
  }
}

function trackCalls(order: CallOrder, { item }: Notice, tools: string[]): void {
  if (item?.type === "function_call" && tools.includes(item.name ?? "")) order.announce(item.call_id ?? "");
  else if (item?.type === "function_call_output") order.settle(item.call_id ?? "");
  // In case the model's own items are not reported.
  else if (item?.type === "mcpToolCall") order.announce(item.id);
}

/** `$name` would attach the user's skill of that name. */
function escapeSkillMentions(text: string): string {
  return text.replace(/\$(?=[\w:-])/g, "\\u0024");
}

function answerOf({ status, error }: TurnEnd, progress: TurnState, context: SessionContext): string {
  if (error?.codexErrorInfo === "usageLimitExceeded") throw planLimit(context, resetTime(progress.limits));
  if (error?.message.includes("max_output_tokens"))
    throw noAnswer(context, "the reply ran past the model's output limit");
  if (error) throw modelFailure(context, error.message, error.codexErrorInfo === "unauthorized" ? 401 : undefined);
  if (status !== "completed") throw noAnswer(context, "its turn was cut short");
  if (progress.connectionError) throw lostTools(context, progress.connectionError);
  const text = progress.text.trim();
  if (text === "") throw noAnswer(context, "the model's reply was empty");
  return text;
}
