import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";

const KEEP_ALIVE_MS = 15_000;

/** The HTTP+SSE transport of protocol 2024-11-05. The SDK's own needs Node's `http` objects. */
export class SseTransport implements Transport {
  readonly sessionId = crypto.randomUUID();
  /** The response to the client's `GET`. It first names the address to post messages to. */
  readonly response: Response;
  onclose?: Transport["onclose"];
  onmessage?: Transport["onmessage"];
  private stream?: ReadableStreamDefaultController<Uint8Array>;
  private keepAlive?: Timer;

  constructor() {
    const body = new ReadableStream<Uint8Array>({
      start: (stream) => {
        this.stream = stream;
      },
      cancel: () => this.end(),
    });
    this.response = new Response(body, {
      headers: { "Content-Type": "text/event-stream", "Cache-Control": "no-store" },
    });
  }

  async start(): Promise<void> {
    this.write(`event: endpoint\ndata: /messages?sessionId=${this.sessionId}\n\n`);
    this.keepAlive = setInterval(() => this.write(":\n\n"), KEEP_ALIVE_MS).unref();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
  }

  async close(): Promise<void> {
    this.stream?.close();
    this.end();
  }

  private write(text: string): void {
    this.stream?.enqueue(Buffer.from(text));
  }

  private end(): void {
    if (!this.stream) return;
    this.stream = undefined;
    clearInterval(this.keepAlive);
    this.onclose?.();
  }
}
