import { chatCompletions } from "./protocols/chat-completions.ts";
import { messages } from "./protocols/messages.ts";
import { responses } from "./protocols/responses.ts";

export const MODEL_NAME = "scripted";
const LISTING = { id: MODEL_NAME, object: "model", context_length: 128_000 };
const PROTOCOLS = { "/v1/chat/completions": chatCompletions, "/v1/messages": messages, "/v1/responses": responses };

/**
 * A scripted model on loopback. It speaks Chat Completions, Anthropic's Messages and OpenAI's Responses.
 *
 * `script(request)` is called for every request, and may be async (never resolve it for a model that hangs).
 * `request` is {prompt, system, tools, results, step, model, key, body, signal}: the last user message, the system
 * prompt, the offered tools' names, the texts of the tool results so far, how many replies the model has given since
 * that user message, the model's name, the key or token, the raw body, and a signal for a client that hung up.
 * Librarian's tools go by their own names (`read_concept`) on both sides, whatever prefix the harness gives them.
 *
 * It returns a string (the answer), or {text?, calls?: [{name, args}], delayMs?, finish?}, or {status, message?}.
 * A call to one of Codex's free-form tools is {name, input}.
 * {status: 429, resetsAt: Date} is a subscription's limit.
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
      const protocol = PROTOCOLS[pathname];
      if (!protocol) return chatCompletions.refuse({ status: 404, message: "Not found" });

      const body = await http.json();
      const key =
        http.headers.get("authorization")?.replace(/^Bearer /, "") ?? http.headers.get("x-api-key") ?? undefined;
      const request = { ...protocol.read(body), model: body.model, key, body, signal: http.signal };
      const serial = model.requests.push(request);
      const scripted = await play(model.script, request);
      const reply = typeof scripted === "string" ? { text: scripted } : scripted;
      if (reply.delayMs) await Bun.sleep(reply.delayMs);
      if (reply.status) return protocol.refuse({ message: `Scripted failure ${reply.status}`, ...reply });
      return protocol.reply(body, reply, serial);
    },
  });
  const stop = () => void server.stop(true);
  const model = { url: `http://127.0.0.1:${server.port}/v1`, requests: [], script, stop, [Symbol.dispose]: stop };
  return model;
}

/** The characters of a request that its model reads: system prompt, messages and tools, as JSON. */
export function sizeOf({ body: { system, instructions, messages, input, tools } }) {
  return JSON.stringify([system, instructions, messages, input, tools]).length;
}

function play(script, request) {
  return Array.isArray(script) ? script[Math.min(request.step, script.length - 1)] : script(request);
}
