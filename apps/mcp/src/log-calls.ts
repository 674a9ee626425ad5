import { clip } from "@librarian/base/text";
import type { Transport } from "@modelcontextprotocol/server";
import type { ActivityLog, Call } from "./activity-log.ts";

const MAX_NAME_CHARS = 128;
const MAX_ARGUMENTS = 50;

type Id = string | number;
type Outcome = Pick<Call, "status" | "errorCode" | "resultChars">;

/** The parts of a JSON-RPC message that are looked at. A client may send anything in them. */
interface Message {
  id?: Id;
  method?: string;
  params?: {
    name?: unknown;
    arguments?: unknown;
    requestId?: Id;
    clientInfo?: { name?: unknown };
    _meta?: { "io.modelcontextprotocol/clientInfo"?: { name?: unknown } };
  };
  result?: { isError?: boolean; content?: { text?: string }[] };
  error?: { code: number };
}

/** Logs every call that a server receives from now on. `transport` names the way in: `stdio`, `http` or `sse`. */
export function logCalls<Server extends { connect(transport: Transport): Promise<void> }>(
  server: Server,
  log: Pick<ActivityLog, "append">,
  transport: string,
): Server {
  const connect = server.connect.bind(server);
  server.connect = (channel) => {
    listen(channel, log, transport);
    return connect(channel);
  };
  return server;
}

/** Hooks into a transport. Call it before `connect`: the SDK keeps existing handlers, and calls them before its own. */
function listen(channel: Transport, log: Pick<ActivityLog, "append">, transport: string): void {
  const running = new Map<Id | undefined, (outcome: Outcome) => void>();
  const finish = (id: Id | undefined, outcome: Outcome): void => {
    running.get(id)?.(outcome);
    running.delete(id);
  };
  const { onmessage, onclose } = channel;
  const send = channel.send.bind(channel);
  let client: string | undefined;

  channel.onmessage = (message, extra) => {
    onmessage?.(message, extra);
    const { id, method, params = {} } = message as Message;
    if (!method) return;
    client = nameOf((params.clientInfo ?? params._meta?.["io.modelcontextprotocol/clientInfo"])?.name) ?? client;
    // Before protocol 2026-07-28, a client without a session names itself only in `initialize`.
    const agent = nameOf(extra?.request?.headers.get("user-agent")?.split(/[/ ]/)[0]);
    const isTool = method === "tools/call";
    const given = isTool ? params.arguments : params;
    const names = given && typeof given === "object" ? Object.keys(given).filter((name) => name !== "_meta") : [];
    const call = {
      v: 1 as const,
      id: crypto.randomUUID(),
      at: new Date().toISOString(),
      client: client ?? agent ?? "unknown",
      method: clip(method, MAX_NAME_CHARS),
      tool: isTool ? nameOf(params.name) : undefined,
      transport,
      arguments: names.slice(0, MAX_ARGUMENTS).map((name) => clip(name, MAX_NAME_CHARS)),
      requestId: typeof id === "string" ? clip(id, MAX_NAME_CHARS) : id,
      pid: process.pid,
    };
    const started = performance.now();
    running.set(id, (outcome) =>
      log.append({ ...call, ...outcome, durationMs: Math.round((performance.now() - started) * 10) / 10 }),
    );
    if (id === undefined) finish(id, { status: "success" });
    if (method === "notifications/cancelled") finish(params.requestId, { status: "cancelled" });
  };
  channel.send = (message, options) => {
    const reply = message as Message;
    if (!reply.method) finish(reply.id, outcomeOf(reply));
    return send(message, options);
  };
  channel.onclose = () => {
    for (const id of running.keys()) finish(id, { status: "cancelled" });
    onclose?.();
  };
}

function outcomeOf({ result, error }: Message): Outcome {
  if (error) return { status: "error", errorCode: error.code };
  if (!Array.isArray(result?.content)) return { status: "success" };
  const resultChars = result.content.reduce((sum, part) => sum + (part.text?.length ?? 0), 0);
  if (result.isError) return { status: "error", resultChars };
  return { status: result.content[0]?.text?.startsWith("Error:") ? "refused" : "success", resultChars };
}

function nameOf(value: unknown): string | undefined {
  return typeof value === "string" && value ? clip(value, MAX_NAME_CHARS) : undefined;
}
