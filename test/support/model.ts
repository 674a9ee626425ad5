/**
 * A scripted OpenAI-compatible model on loopback.
 *
 * `script(request)` is called for every chat request, and may be async (never resolve it for a model that hangs).
 * `request` is {prompt, system, tools, results, step, model, key, body, signal}: the last user message, the system
 * prompt, the offered tools' names, the texts of the tool results so far, how many replies the model has given since
 * that user message, the model's name, the bearer token, the raw body, and a signal for a client that hung up.
 * Librarian's tools go by their own names (`read_concept`) on both sides, whatever prefix the harness gives them.
 *
 * It returns a string (the answer), or {text?, calls?: [{name, args}], delayMs?, finish?}, or {status, message?}.
 * An array in place of the function is one reply for each step, and its last reply repeats.
 *
 * Returns {url, requests, script, stop}. Assign to `script` to change the behaviour, and use `using` or call `stop`.
 */
export function startModel(script = () => "Done.") {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(http) {
      const { pathname } = new URL(http.url);
      if (pathname === "/v1/models") return Response.json({ object: "list", data: [LISTING] });
      if (pathname !== "/v1/chat/completions") return failure(404, "Not found");

      const request = readRequest(await http.json(), http);
      model.requests.push(request);
      const scripted = await play(model.script, request);
      const reply = typeof scripted === "string" ? { text: scripted } : scripted;
      if (reply.delayMs) await Bun.sleep(reply.delayMs);
      if (reply.status) return failure(reply.status, reply.message ?? `Scripted failure ${reply.status}`);
      return complete(request, reply, model.requests.length);
    },
  });
  const stop = () => void server.stop(true);
  const model = { url: `http://127.0.0.1:${server.port}/v1`, requests: [], script, stop, [Symbol.dispose]: stop };
  return model;
}

export const MODEL_NAME = "scripted";
const LISTING = { id: MODEL_NAME, object: "model", context_length: 128_000 };
const USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };

const ownName = (name) => name.replace(/^mcp_+librarian_okf_+/, "");
const offered = (body) => (body.tools ?? []).map((tool) => tool.function.name);
const failure = (status, message) => Response.json({ error: { message, type: "error" } }, { status });

function play(script, request) {
  return Array.isArray(script) ? script[Math.min(request.step, script.length - 1)] : script(request);
}

function textOf(message) {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
}

/** Hermes wraps a result in JSON, inside a notice that it is untrusted. */
function resultOf(message) {
  const text = textOf(message);
  const wrapped = text.match(/^\{"(?:result|error)": ("[^\n]*")\}$/m);
  return wrapped ? JSON.parse(wrapped[1]) : text;
}

function readRequest(body, http) {
  const asked = body.messages.findLastIndex((message) => message.role === "user");
  const since = body.messages.slice(asked + 1);
  return {
    // OMP puts the date and its folder first.
    prompt: textOf(body.messages[asked]).replace(/^<system-reminder>.*?<\/system-reminder>\n+/s, ""),
    system: textOf(body.messages.find((message) => message.role === "system" || message.role === "developer")),
    tools: offered(body).map(ownName),
    results: since.filter((message) => message.role === "tool").map(resultOf),
    step: since.filter((message) => message.role === "assistant").length,
    model: body.model,
    key: http.headers.get("authorization")?.replace(/^Bearer /, ""),
    body,
    signal: http.signal,
  };
}

function complete({ body }, { text = "", calls = [], finish }, serial) {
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

  const size = Math.max(12, Math.ceil(text.length / 8));
  const pieces = text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
  const deltas = [
    { role: "assistant" },
    ...pieces.map((content) => ({ content })),
    ...toolCalls.map((call) => ({ tool_calls: [call] })),
  ];
  const events = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }], usage: USAGE },
  ].map((event) => `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...event })}\n\n`);
  return new Response(`${events.join("")}data: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } });
}
