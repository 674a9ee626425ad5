import { messageOf, UserError } from "@librarian/base/errors";
import { HarnessError } from "@librarian/harness";
import { BACKENDS } from "@librarian/harness/backends";
import type { Memory } from "@librarian/memory";
import { type ChatEvent, type ChatReply, chat } from "@librarian/memory/chat";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import { jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";

const NDJSON = "application/x-ndjson";

const request = z.object({
  messages: z
    .array(z.object({ role: z.enum(["user", "assistant"]), content: z.string(), changeId: z.string().optional() }))
    .min(1),
  model: z.string().max(200).optional(),
});

/** A line of a streamed turn. The last one is `done` or `error`. */
export type ChatLine = ChatEvent | { type: "done"; reply: ChatReply } | { type: "error"; error: string };

/** One turn of chat: as JSON, or for a client that accepts NDJSON, as it happens. Hanging up cancels the turn. */
export function chatRoutes(memory: Memory): Hono<WebEnv> {
  return new Hono<WebEnv>().post("/api/chat", async (c) => {
    const { messages, model } = await jsonBody(c, request);
    const current = memory.harness?.identity().model;
    if (model && memory.harness && model !== current) {
      const setting = BACKENDS[memory.harness.backend].settingFor.model;
      throw new UserError(`Workers use ${current || "the harness's own model"}. Leave model out, or set ${setting}.`);
    }
    const { signal } = c.req.raw;
    if (!c.req.header("accept")?.includes(NDJSON)) {
      const reply = await chat(memory, messages, { signal }).catch((error) => {
        throw error instanceof HarnessError ? new HTTPException(502, { message: error.message }) : error;
      });
      return c.json(reply);
    }
    const lines = streamOf((send, hungUp) =>
      chat(memory, messages, { signal: AbortSignal.any([signal, hungUp]), onEvent: send }).then(
        (reply) => send({ type: "done", reply }),
        (error) => send({ type: "error", error: messageOf(error) }),
      ),
    );
    return c.body(lines, 200, { "Content-Type": NDJSON, "X-Accel-Buffering": "no" });
  });
}

function streamOf(work: (send: (line: ChatLine) => void, hungUp: AbortSignal) => Promise<void>): ReadableStream {
  const reader = new AbortController();
  return new ReadableStream({
    start(stream) {
      const send = (line: ChatLine): void => {
        if (!reader.signal.aborted) stream.enqueue(Buffer.from(`${JSON.stringify(line)}\n`));
      };
      void work(send, reader.signal).then(() => reader.signal.aborted || stream.close());
    },
    cancel: () => reader.abort(),
  });
}
