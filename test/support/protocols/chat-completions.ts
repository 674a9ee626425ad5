// OpenAI's Chat Completions, which Hermes and OMP speak.
import { eventStream, ownName, piecesOf, TOKENS, textOf } from "./shared.ts";

const USAGE = {
  prompt_tokens: TOKENS.input,
  completion_tokens: TOKENS.output,
  total_tokens: TOKENS.input + TOKENS.output,
};

const offered = (body) => (body.tools ?? []).map((tool) => tool.function.name);

function read(body) {
  const asked = body.messages.findLastIndex((message) => message.role === "user");
  const since = body.messages.slice(asked + 1);
  return {
    // OMP puts the date and its folder first.
    prompt: textOf(body.messages[asked]?.content).replace(/^<system-reminder>.*?<\/system-reminder>\n+/s, ""),
    system: textOf(body.messages.find(({ role }) => role === "system" || role === "developer")?.content),
    tools: offered(body).map(ownName),
    results: since.filter((message) => message.role === "tool").map(resultOf),
    step: since.filter((message) => message.role === "assistant").length,
  };
}

/** Hermes wraps a result in JSON, inside a notice that it is untrusted. */
function resultOf(message) {
  const text = textOf(message.content);
  const wrapped = text.match(/^\{"(?:result|error)": ("(?:[^"\\\n]|\\.)*")\}$/m);
  return wrapped ? JSON.parse(wrapped[1]) : text;
}

function reply(body, { text = "", calls = [], finish }, serial) {
  const toolCalls = calls.map(({ name, args = {} }, index) => ({
    index,
    id: `call_${serial}_${index}`,
    type: "function",
    function: { name: offered(body).find((full) => ownName(full) === name) ?? name, arguments: JSON.stringify(args) },
  }));
  const finish_reason = finish ?? (calls.length > 0 ? "tool_calls" : "stop");
  const head = { id: `chatcmpl-${serial}`, created: 1, model: body.model };
  if (!body.stream) {
    const message = { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls: toolCalls }) };
    const choices = [{ index: 0, message, finish_reason }];
    return Response.json({ ...head, object: "chat.completion", choices, usage: USAGE });
  }

  const deltas = [
    { role: "assistant" },
    ...piecesOf(text).map((content) => ({ content })),
    ...toolCalls.map((call) => ({ tool_calls: [call] })),
  ];
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }], usage: USAGE },
  ].map((chunk) => ({ ...head, object: "chat.completion.chunk", ...chunk }));
  return eventStream(chunks, "data: [DONE]\n\n");
}

function refuse({ status, message }) {
  return Response.json({ error: { message, type: "error" } }, { status });
}

export const chatCompletions = { read, reply, refuse };
