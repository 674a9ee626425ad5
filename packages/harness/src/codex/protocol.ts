/** A JSON-RPC frame from the app server: a reply, a notice, or a request of its own. Only the fields that we read. */
export interface Frame {
  id?: number | string;
  method?: string;
  params?: Notice;
  result?: Result;
  error?: { message?: string };
}

/** The results of all requests, as one. */
export interface Result {
  thread?: { id: string };
  data?: { name: string; tools: Record<string, unknown> }[];
}

/** The parameters of all notices, as one. */
export interface Notice {
  delta?: string;
  item?: Item;
  turn?: TurnEnd;
  tokenUsage?: { total: { inputTokens: number; outputTokens: number; totalTokens: number } };
  rateLimits?: { primary?: LimitWindow | null; secondary?: LimitWindow | null };
}

export interface TurnEnd {
  id: string;
  status: string;
  error?: { message: string; codexErrorInfo?: unknown } | null;
}

interface Item {
  type: string;
  id: string;
  text?: string;
  tool?: string;
  /** On the model's own items, which come in its order. */
  call_id?: string;
  name?: string;
  /** Set only if the call got no result from the server. */
  error?: { message: string } | null;
}

interface LimitWindow {
  usedPercent: number;
  resetsAt: number | null;
}

/** When the last of the plan's full windows resets, in seconds since the epoch. */
export function resetTime({ primary, secondary }: Notice["rateLimits"] = {}): number | undefined {
  const times = [primary, secondary].map((window) => (window && window.usedPercent >= 100 && window.resetsAt) || 0);
  return Math.max(...times) || undefined;
}

/** If the frame is a question that blocks the turn, the frame that declines it. */
export function decline({ id, method }: Frame): object | undefined {
  return method && id !== undefined ? { id, error: { code: -32601, message: "Nobody can answer." } } : undefined;
}
