// OpenAI's Responses, which Codex speaks.
import { eventStream, ownName, piecesOf, TOKENS, textOf } from "./shared.ts";

const USAGE = { input_tokens: TOKENS.input, output_tokens: TOKENS.output, total_tokens: TOKENS.input + TOKENS.output };

/** Each tool as {name, namespace?}. Codex gives an MCP server's tools a namespace. */
function offered(body) {
  const listed = [body, ...body.input].flatMap((holder) => holder.tools ?? []);
  return listed.flatMap(({ type, name = type, tools }) =>
    type === "namespace" ? tools.map((tool) => ({ name: tool.name, namespace: name })) : [{ name }],
  );
}

function read(body) {
  const asked = body.input.findLastIndex((item) => item.role === "user");
  const since = body.input.slice(asked + 1);
  const developer = body.input.filter((item) => item.role === "developer").map((item) => textOf(item.content));
  // A reply is several items, and each one's id holds the reply's serial number.
  const serials = since.flatMap((item) => /_(\d+)_\d+$/.exec(item.call_id ?? "")?.[1] ?? []);
  return {
    prompt: textOf(body.input[asked]?.content),
    system: [body.instructions ?? [], developer].flat().join("\n"),
    tools: offered(body).map(({ name }) => ownName(name)),
    results: since.filter((item) => item.type === "function_call_output").map(resultOf),
    step: new Set(serials).size,
  };
}

/** Codex puts the call's duration first. */
function resultOf({ output }) {
  return textOf(output).replace(/^Wall time: .*\nOutput:\n/, "");
}

function reply(body, { text = "", calls = [], finish }, serial) {
  const message = { type: "message", id: `msg_${serial}`, role: "assistant", content: [] };
  const spoken = [
    { type: "response.output_item.added", item: message },
    ...piecesOf(text).map((delta) => ({ type: "response.output_text.delta", item_id: message.id, delta })),
    { type: "response.output_item.done", item: { ...message, content: [{ type: "output_text", text }] } },
  ];
  const called = calls.map(({ name, args = {}, input }, index) => ({
    type: "response.output_item.done",
    item: {
      call_id: `call_${serial}_${index}`,
      ...(offered(body).find((tool) => ownName(tool.name) === name) ?? { name }),
      ...(input ? { type: "custom_tool_call", input } : { type: "function_call", arguments: JSON.stringify(args) }),
    },
  }));
  const response = { id: `resp_${serial}`, usage: USAGE };
  const end =
    finish === "length"
      ? { type: "response.incomplete", response: { ...response, incomplete_details: { reason: "max_output_tokens" } } }
      : { type: "response.completed", response };
  return eventStream([
    { type: "response.created", response: { id: response.id } },
    ...(text ? spoken : []),
    ...called,
    end,
  ]);
}

function refuse({ status, message, resetsAt }) {
  if (!resetsAt) return Response.json({ error: { message, type: "error" } }, { status });
  const seconds = resetsAt.getTime() / 1000;
  const headers = {
    "x-codex-primary-used-percent": "100",
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": String(seconds),
  };
  return Response.json({ error: { message, type: "usage_limit_reached", resets_at: seconds } }, { status, headers });
}

export const responses = { read, reply, refuse };
