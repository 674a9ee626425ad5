import { setTimeout as sleep } from "node:timers/promises";
import type { Session, SessionContext } from "../adapter.ts";
import type { Child } from "../child.ts";
import { excerpt } from "../excerpt.ts";
import { modelFailure, noAnswer, outOfSteps, planLimit } from "../failure.ts";
import { lostTools, requireOurTools, withoutPrefix } from "../toolset.ts";
import { HarnessError, type Usage, type WorkerEvent } from "../types.ts";
import { blocksOf, decline, type Frame, type ServerStatus, type Tokens } from "./protocol.ts";

const POLL_MS = 50;
/** Claude Code's own words for a call that never reached the server. */
const CONNECTION_ERROR = /Connection closed|MCP server \S+ is not connected|No such tool available: mcp__/;

/** Resolves once our server is Claude Code's only one, with exactly our tools. Built-in tools show only at the prompt. */
export async function openSession(child: Child, context: SessionContext, signal: AbortSignal): Promise<Session> {
  const replies = new Map<string | undefined, Frame["response"]>();
  const progress: TurnState = { calls: new Map(), requests: [] };
  let lastId = 0;
  let emit: (event: WorkerEvent) => void = () => {};

  child.listen((frame: Frame) => {
    const refusal = decline(frame);
    if (refusal) child.send(refusal);
    else if (frame.type === "control_response") replies.set(frame.response?.request_id, frame.response);
    else observe(progress, frame, context, emit);
  });

  function send(subtype: string): string {
    lastId++;
    const id = `r${lastId}`;
    child.send({ type: "control_request", request_id: id, request: { subtype } });
    return id;
  }

  async function call(subtype: string): Promise<{ mcpServers?: ServerStatus[] }> {
    const id = send(subtype);
    const { error, response = {} } = await child.until(() => replies.get(id), signal);
    if (error === undefined) return response;
    throw new HarnessError("crashed", `Claude Code refused ${subtype}. Update it. It said: ${excerpt(error)}`);
  }

  async function settledServers(): Promise<ServerStatus[]> {
    while (true) {
      const { mcpServers = [] } = await call("mcp_status");
      if (mcpServers.every(({ status }) => status !== "pending")) return mcpServers;
      await sleep(POLL_MS);
    }
  }

  await call("initialize");
  const servers = await settledServers();
  const offered = servers.flatMap((server) => (server.tools ?? []).map(({ name }) => `mcp__${server.name}__${name}`));
  requireOurTools(offered, context);

  let running = false;
  return {
    child,
    totals: () => ({ toolCalls: progress.calls.size, usage: usageOf(progress), sessionId: progress.sessionId }),
    interrupt() {
      if (running) send("interrupt");
    },
    async turn(text, onEvent, signal) {
      emit = onEvent;
      running = true;
      // `client_composed` stops Claude Code from taking any of the text for a command or a file's name.
      child.send({ type: "user", message: { role: "user", content: text }, client_composed: true });
      const end = await child.until(() => progress.end, signal);
      running = false;
      return answerOf(end, progress, context);
    },
  };
}

/** What a turn has shown so far. */
interface TurnState {
  sessionId?: string;
  /** Each call's tool, by the call's id. */
  calls: Map<string, string>;
  requests: Tokens[];
  limit?: Frame["rate_limit_info"];
  /** Why the latest tool call did not reach our server, if it did not. */
  connectionError?: string;
  end?: Frame;
}

/** Throws, which ends the worker, if the full list of tools is not ours. */
function observe(progress: TurnState, frame: Frame, context: SessionContext, emit: (event: WorkerEvent) => void): void {
  const { type, event } = frame;
  if (type === "system" && frame.subtype === "init") {
    requireOurTools(frame.tools ?? [], context);
    progress.sessionId = frame.session_id;
  } else if (event?.type === "message_start") {
    progress.requests.push({ ...event.message?.usage });
  } else if (event?.type === "message_delta") {
    Object.assign(progress.requests.at(-1) ?? {}, event.usage);
  } else if (event?.delta?.text) {
    emit({ type: "text", delta: event.delta.text });
  } else if (type === "assistant") {
    for (const { id = "", name: fullName = "" } of blocksOf(frame, "tool_use")) {
      const name = withoutPrefix(fullName, context.toolPrefix);
      progress.calls.set(id, name);
      emit({ type: "tool-start", id, name });
    }
  } else if (type === "user") {
    for (const { tool_use_id: id = "", is_error, content } of blocksOf(frame, "tool_result")) {
      progress.connectionError = is_error ? CONNECTION_ERROR.exec(JSON.stringify(content))?.[0] : undefined;
      emit({ type: "tool-end", id, name: progress.calls.get(id) ?? "" });
    }
  } else if (type === "rate_limit_event") {
    progress.limit = frame.rate_limit_info;
  } else if (type === "result") {
    progress.end = frame;
  }
}

/** A result's `subtype` is `success` for most failures too. */
function answerOf(end: Frame, { limit, connectionError }: TurnState, context: SessionContext): string {
  const text = end.result?.trim() ?? "";
  if (end.is_error && limit?.status === "rejected") throw planLimit(context, limit.resetsAt);
  if (end.terminal_reason === "max_turns") throw outOfSteps(context);
  if (end.is_error && /output token maximum/.test(text)) {
    throw noAnswer(context, "the reply ran past the model's output limit");
  }
  if (end.is_error)
    throw modelFailure(context, text || (end.errors ?? []).join(" "), end.api_error_status ?? undefined);
  if (end.terminal_reason !== "completed") throw noAnswer(context, "its turn was cut short");
  const [denied] = end.permission_denials ?? [];
  if (denied) {
    const remedy = `Remove the rule for it from the permissions in ${context.profile}/settings.json`;
    throw new HarnessError("tools", `The Claude Code worker was not allowed to call ${denied.tool_name}. ${remedy}.`);
  }
  if (connectionError) throw lostTools(context, connectionError);
  if (text === "") throw noAnswer(context, "the model's reply was empty");
  return text;
}

function usageOf({ requests, end }: TurnState): Usage {
  const sum = (kind: keyof Tokens) => requests.reduce((total, tokens) => total + (tokens[kind] ?? 0), 0);
  const inputTokens = sum("input_tokens") + sum("cache_read_input_tokens") + sum("cache_creation_input_tokens");
  const outputTokens = sum("output_tokens");
  const cost = end?.total_cost_usd || undefined;
  return { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens, requests: requests.length, cost };
}
