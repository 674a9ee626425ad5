import { type Session, type SessionContext, STEP_LIMIT } from "../adapter.ts";
import type { Child } from "../child.ts";
import { excerpt } from "../excerpt.ts";
import { modelFailure, noAnswer, outOfSteps } from "../failure.ts";
import { compareTools, lostTools, withoutPrefix, wrongTools } from "../toolset.ts";
import { HarnessError, type Usage, type WorkerEvent } from "../types.ts";
import { decline, type Frame, type Payload } from "./protocol.ts";

/** What Hermes puts in place of, or after, a reply that never came. The turn's status is still `complete`. */
const NO_REPLY = /(?:^|\n\n)⚠️? No reply: (.*?)(?:\.\s.*|\.)?$/s;
/** Hermes's own words for a call that never reached the server. */
const CONNECTION_ERROR = /MCP call failed: .*|MCP server '[^']*' (?:is not connected|transport is down|is unreachable)/;

/** Opens a session on a gateway, and resolves once its agent has exactly our tools. */
export async function openSession(child: Child, context: SessionContext, signal: AbortSignal): Promise<Session> {
  const replies = new Map<Frame["id"], Frame>();
  let lastId = 0;
  let ready: true | undefined;
  let offered: string[] | undefined;
  let failure: HarnessError | undefined;
  let onEvent: (type: string, payload: Payload) => void = () => {};

  child.listen((frame: Frame) => {
    const refusal = decline(frame);
    if (refusal) return child.send(refusal);
    if (!frame.method) {
      replies.set(frame.id, frame);
      return;
    }

    const type = frame.params?.type ?? "";
    const payload = frame.params?.payload ?? {};
    if (type === "gateway.ready") ready = true;
    else if (type === "session.info" && payload.tools && !payload.lazy) offered = Object.values(payload.tools).flat();
    else if (type === "error") failure ??= modelFailure(context, payload.message ?? "");
    // Newer releases report an agent that could not be built in this way, before any prompt.
    else if (type === "message.complete" && payload.status === "error")
      failure ??= modelFailure(context, reasonOf(payload));
    else onEvent(type, payload);
  });

  function send(method: string, params: object): number {
    lastId++;
    child.send({ jsonrpc: "2.0", id: lastId, method, params });
    return lastId;
  }

  async function until<T>(probe: () => T | undefined, signal: AbortSignal): Promise<T> {
    const value = await child.until(() => failure ?? probe(), signal);
    if (value instanceof HarnessError) throw value;
    return value;
  }

  async function call(method: string, params: object, signal: AbortSignal): Promise<Frame["result"]> {
    const id = send(method, params);
    const { result, error } = await until(() => replies.get(id), signal);
    if (!error) return result;
    const said = excerpt(error.message ?? `error ${error.code}`);
    throw new HarnessError(
      "crashed",
      `Hermes refused ${method}. Check the profile ${context.profile}. It said: ${said}`,
    );
  }

  const difference = () => compareTools(offered ?? [], context);
  function requireOurTools(): void {
    if (difference().exact) return;
    const error = wrongTools(context, difference());
    if (offered?.length === 0)
      error.message += " A Hermes from pip needs its extra: `pip install 'hermes-agent[mcp]'`.";
    throw error;
  }

  await until(() => ready, signal);
  // Without a title, or with one that it has seen, Hermes spends a model call to invent one.
  const title = `Librarian ${crypto.randomUUID()}`;
  const opening = { cwd: child.cwd, title, source: "librarian", close_on_disconnect: true };
  const created = await call("session.create", opening, signal);
  const session = { session_id: created?.session_id };
  await until(() => offered, signal);
  // The agent may have been built before our server had connected.
  if (difference().missing.length > 0 && !difference().foreign) {
    await call("reload.mcp", { ...session, confirm: true }, signal);
  }
  requireOurTools();

  const progress: TurnState = { calls: new Set() };
  const sessionId = created?.stored_session_id ?? created?.session_id;
  let running = false;
  return {
    child,
    totals: () => ({ toolCalls: progress.calls.size, usage: usageOf(progress.end), sessionId }),
    interrupt() {
      send(running ? "session.interrupt" : "session.close", session);
    },
    async turn(text, emit, signal) {
      requireOurTools();
      onEvent = (type, payload) => observe(progress, type, payload, context.toolPrefix, emit);
      running = true;
      await call("prompt.submit", { ...session, text }, signal);
      const end = await until(() => progress.end, signal);
      running = false;
      if (progress.connectionError) throw lostTools(context, progress.connectionError);
      return answerOf(end, context);
    },
  };
}

/** What a turn has shown so far. */
interface TurnState {
  calls: Set<string>;
  /** Why the latest tool call did not reach our server, if it did not. */
  connectionError?: string;
  end?: Payload;
}

function observe(
  progress: TurnState,
  type: string,
  payload: Payload,
  toolPrefix: string,
  emit: (event: WorkerEvent) => void,
): void {
  const call = { id: payload.tool_id ?? "", name: withoutPrefix(payload.name ?? "", toolPrefix) };
  if (type === "message.delta" && payload.text) {
    emit({ type: "text", delta: payload.text });
  } else if (type === "tool.start") {
    progress.calls.add(call.id);
    emit({ type: "tool-start", ...call });
  } else if (type === "tool.complete") {
    const { result } = payload;
    const error = typeof result === "string" ? /^\{"error": "(.*)/.exec(result)?.[1] : result?.error;
    progress.calls.add(call.id);
    progress.connectionError = CONNECTION_ERROR.exec(String(error))?.[0];
    emit({ type: "tool-end", ...call });
  } else if (type === "message.complete") {
    progress.end = payload;
  }
}

function answerOf(end: Payload, context: SessionContext): string {
  const text = end.text?.trim() ?? "";
  if (end.error) throw modelFailure(context, reasonOf(end));
  if (end.status !== "complete" || end.partial) throw noAnswer(context, "its turn was cut short");
  // At the limit Hermes asks the model to sum up, and marks that summary only if it is a few letters long.
  if ((end.usage?.calls ?? 0) >= STEP_LIMIT) throw outOfSteps(context);
  const reason = NO_REPLY.exec(text)?.[1];
  if (reason !== undefined) throw noAnswer(context, excerpt(reason));
  if (text === "" || text === "(empty)") throw noAnswer(context, "the model's reply was empty");
  return text;
}

function reasonOf({ error, text }: Payload): string {
  if (!error) return text ?? "";
  return typeof error === "string" ? error : JSON.stringify(error);
}

function usageOf({ usage }: Payload = {}): Usage | undefined {
  if (!usage) return undefined;
  const { input = 0, output = 0, total = input + output, calls } = usage;
  return { inputTokens: input, outputTokens: output, totalTokens: total, requests: calls };
}
