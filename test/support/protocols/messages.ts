// Anthropic's Messages, which Claude Code speaks.
import { eventStream, ownName, piecesOf, TOKENS, textOf } from "./shared.ts";

const ERROR_TYPES = { 400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error" };

const offered = (body) => (body.tools ?? []).map((tool) => tool.name);
const partsOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const isResult = (part) => part.type === "tool_result";

function read(body) {
  const asked = body.messages.findLastIndex((message) => message.role === "user" && !partsOf(message).some(isResult));
  const since = body.messages.slice(asked + 1);
  // Claude Code puts the date and its folder first.
  const typed = partsOf(body.messages[asked]).filter((part) => !part.text?.startsWith("<system-reminder>"));
  return {
    prompt: textOf(typed),
    system: textOf(body.system),
    tools: offered(body).map(ownName),
    results: since
      .flatMap(partsOf)
      .filter(isResult)
      .map((part) => textOf(part.content)),
    step: since.filter((message) => message.role === "assistant").length,
  };
}

function reply(body, { text = "", calls = [], finish }, serial) {
  const uses = calls.map(({ name, args = {} }, index) => ({
    type: "tool_use",
    id: `toolu_${serial}_${index}`,
    name: offered(body).find((full) => ownName(full) === name) ?? name,
    input: args,
  }));
  const content = [...(text ? [{ type: "text", text }] : []), ...uses];
  const stop_reason = finish === "length" ? "max_tokens" : uses.length > 0 ? "tool_use" : "end_turn";
  const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };
  const head = { id: `msg_${serial}`, type: "message", role: "assistant", model: body.model };
  if (!body.stream) return Response.json({ ...head, content, stop_reason, usage });

  return eventStream([
    { type: "message_start", message: { ...head, content: [], usage: { ...usage, output_tokens: 1 } } },
    ...content.flatMap(blockEvents),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: TOKENS.output } },
    { type: "message_stop" },
  ]);
}

function blockEvents(block, index) {
  const isText = block.type === "text";
  const deltas = isText
    ? piecesOf(block.text).map((text) => ({ type: "text_delta", text }))
    : [{ type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return [
    { type: "content_block_start", index, content_block: { ...block, ...(isText ? { text: "" } : { input: {} }) } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

function refuse({ status, message, resetsAt }) {
  const limit = resetsAt && {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": String(resetsAt.getTime() / 1000),
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
  };
  const error = { type: ERROR_TYPES[status] ?? "api_error", message };
  return Response.json({ type: "error", error }, { status, headers: limit });
}

export const messages = { read, reply, refuse };
