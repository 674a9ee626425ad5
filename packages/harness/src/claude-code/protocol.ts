/** A frame from Claude Code, of any type. Only the fields that we read. */
export interface Frame {
  type?: string;
  subtype?: string;
  request_id?: string;
  response?: { request_id?: string; error?: string; response?: { mcpServers?: ServerStatus[] } };
  session_id?: string;
  tools?: string[];
  event?: { type?: string; delta?: { text?: string }; message?: { usage?: Tokens }; usage?: Tokens };
  message?: { content?: Block[] | string };
  rate_limit_info?: { status?: string; resetsAt?: number };
  is_error?: boolean;
  result?: string;
  errors?: string[];
  terminal_reason?: string;
  api_error_status?: number | null;
  permission_denials?: { tool_name: string }[];
  total_cost_usd?: number;
}

export interface ServerStatus {
  name: string;
  status: string;
  tools?: { name: string }[];
}

/** One request's count. The cached tokens are not part of `input_tokens`. */
export interface Tokens {
  input_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  output_tokens?: number;
}

interface Block {
  type?: string;
  id?: string;
  name?: string;
  tool_use_id?: string;
  is_error?: boolean;
  content?: unknown;
}

export function blocksOf({ message }: Frame, type: string): Block[] {
  return Array.isArray(message?.content) ? message.content.filter((block) => block.type === type) : [];
}

/** If the frame is a question that blocks the turn, the frame that declines it. */
export function decline({ type, request_id }: Frame): object | undefined {
  if (type !== "control_request") return undefined;
  return { type: "control_response", response: { subtype: "error", request_id, error: "Nobody can answer." } };
}
