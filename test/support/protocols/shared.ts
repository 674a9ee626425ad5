/** What every scripted reply says that it cost. */
export const TOKENS = { input: 100, output: 10 };

export const ownName = (name) => name.replace(/^mcp_+librarian_okf_+|^mcp__librarian-okf__/, "");

/** The text of a message's content, which is a string or a list of parts. */
export function textOf(content) {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

/** A text in the few pieces in which it is streamed. */
export function piecesOf(text) {
  const size = Math.max(12, Math.ceil(text.length / 8));
  return text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
}

/** A stream of server-sent events, each named after its `type` if it has one. */
export function eventStream(events, end = "") {
  const lines = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
  );
  return new Response(lines.join("") + end, { headers: { "content-type": "text/event-stream" } });
}
