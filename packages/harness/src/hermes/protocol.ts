/** A JSON-RPC frame from the gateway: a reply, an event, or a request of its own. Only the fields that we read. */
export interface Frame {
  id?: number | string | null;
  method?: string;
  params?: { type?: string; session_id?: string; payload?: Payload };
  result?: { session_id?: string; stored_session_id?: string };
  error?: { code?: number; message?: string };
}

/** The payloads of all events, as one. */
export interface Payload {
  text?: string | null;
  message?: string;
  status?: string;
  error?: unknown;
  partial?: unknown;
  usage?: { input?: number; output?: number; total?: number; calls?: number };
  /** Tool names by toolset. */
  tools?: Record<string, string[]>;
  /** Marks a `session.info` from before the agent was built. */
  lazy?: boolean;
  tool_id?: string;
  name?: string;
  /** A string once Hermes has appended a warning to it. */
  result?: string | { error?: unknown };
  request_id?: string;
}

/** The older dialect asks with an event, and is answered by calling `<kind>.respond` with these. */
const EVENT_REFUSALS = new Map<string, object>([
  ["approval.request", { choice: "deny" }],
  ["clarify.request", { answer: "Nobody can answer. Use your own judgement." }],
  ["sudo.request", { password: "" }],
  ["secret.request", { value: "" }],
  ["terminal.read.request", { text: "" }],
]);

/** If the frame is a question that blocks the turn, in either dialect, the frame that declines it. */
export function decline({ id, method, params }: Frame): object | undefined {
  if (method && id !== undefined && id !== null) return { jsonrpc: "2.0", id, ...refusal(method) };

  const type = params?.type ?? "";
  const answer = EVENT_REFUSALS.get(type);
  if (!answer) return undefined;
  const about =
    type === "approval.request" ? { session_id: params?.session_id } : { request_id: params?.payload?.request_id };
  const respond = type.replace(/request$/, "respond");
  return { jsonrpc: "2.0", id: `decline-${crypto.randomUUID()}`, method: respond, params: { ...about, ...answer } };
}

function refusal(method: string): object {
  if (method === "approval") return { result: { choice: "deny" } };
  if (method === "clarify") return { result: {} };
  if (method === "sudo" || method === "secret" || method.startsWith("vault.")) return { result: { value: "" } };
  return { error: { code: -32601, message: "Nobody can answer." } };
}
