import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";

const MAX_MESSAGE_MIB = 10;
const MAX_BATCH_MESSAGES = 1000;
const LINE_FEED = 0x0a;
/** How long requests may go on after the input has ended. Clients wait two seconds before they send a signal. */
const LAST_ANSWERS_MS = 1500;
/** How much of each end of an oversized message is kept, to find its id in. */
const END_BYTES = 1024;
const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\\p{Cc}]*")`;
const PLAIN_FIELDS = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:${PLAIN_FIELDS}\s*,\s*)*${ID}`, "u");
const ID_AT_END = new RegExp(String.raw`${ID}(?:\s*,\s*${PLAIN_FIELDS})*\s*\}\s*$`, "u");

/** The requests of one batch that are not answered yet, and the answers so far. */
interface Batch {
  waiting: Set<unknown>;
  answers: object[];
}

/** Writes a line. If it returns a promise, the next line waits for that. */
type WriteLine = (line: string) => unknown;

/**
 * A server's end of stdio. Unlike the SDK's, it answers a message that is too large or malformed and goes on serving,
 * and it takes the batches of protocol 2025-03-26.
 */
export class StdioTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onerror?: Transport["onerror"];
  onclose?: Transport["onclose"];
  private readonly closing = Promise.withResolvers<void>();
  /** Resolves when the client has gone, or `close` was called, and what was sent has been written. */
  readonly ended: Promise<void> = this.closing.promise.then(() => this.written);
  private written = Promise.resolve();
  /** The line so far. Past the limit, only its start and its end are kept. */
  private pieces: Uint8Array[] = [];
  private bytes = 0;
  private readonly batches = new Set<Batch>();
  /** The ids of the requests that are owed an answer. */
  private readonly unanswered = new Set<unknown>();
  private hasInputEnded = false;
  private closed = false;

  constructor(
    private readonly input: AsyncIterable<Uint8Array>,
    private readonly writeLine: WriteLine,
  ) {}

  async start(): Promise<void> {
    const onEnd = (): void => this.closeWhenAnswered();
    void this.read().then(onEnd, onEnd);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const isAnswer = "id" in message && !("method" in message);
    if (!isAnswer || !this.settleInBatch(message.id, message)) await this.write(message);
    if (isAnswer) this.unanswered.delete(message.id);
    if (this.hasInputEnded && this.unanswered.size === 0) await this.close();
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.closing.resolve();
    this.onclose?.();
  }

  private async read(): Promise<void> {
    for await (const chunk of this.input) {
      if (this.closed) return;
      let start = 0;
      for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
        this.append(chunk.subarray(start, end));
        this.endLine();
        start = end + 1;
      }
      this.append(chunk.subarray(start));
    }
  }

  /** A script may write its requests and end the input at once. */
  private closeWhenAnswered(): void {
    this.hasInputEnded = true;
    if (this.unanswered.size === 0) void this.close();
    else setTimeout(() => this.close(), LAST_ANSWERS_MS);
  }

  private get isOversized(): boolean {
    return this.bytes > MAX_MESSAGE_MIB * 2 ** 20;
  }

  private append(piece: Uint8Array): void {
    this.pieces.push(piece);
    this.bytes += piece.length;
    if (!this.isOversized) return;
    const kept = Buffer.concat(this.pieces);
    this.pieces = [kept.subarray(0, END_BYTES), kept.subarray(-END_BYTES)];
  }

  private endLine(): void {
    const line = Buffer.concat(this.pieces).toString().trim();
    const { isOversized } = this;
    this.pieces = [];
    this.bytes = 0;
    if (isOversized) {
      const message = `The message is over the limit of ${MAX_MESSAGE_MIB} MiB, so it was not read. Send less at a time.`;
      void this.write(refusal(idIn(line), message));
    } else if (line) this.receive(line);
  }

  private receive(line: string): void {
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch {
      const message = "The line is not JSON. Send each message on one line.";
      return void this.write(refusal(null, message, ProtocolErrorCode.ParseError));
    }
    if (Array.isArray(json)) this.receiveBatch(json);
    else this.receiveOne(json);
  }

  private receiveOne(json: unknown): void {
    const message = asMessage(json);
    if (message) this.deliver(message);
    else void this.write(invalid(json));
  }

  private receiveBatch(items: unknown[]): void {
    if (items.length === 0 || items.length > MAX_BATCH_MESSAGES) {
      return void this.write(refusal(null, `A batch must hold 1 to ${MAX_BATCH_MESSAGES} messages.`));
    }
    const batch: Batch = { waiting: new Set(), answers: [] };
    const messages: JSONRPCMessage[] = [];
    for (const item of items) {
      const message = asMessage(item);
      if (message) messages.push(message);
      else batch.answers.push(invalid(item));
      if (message && "id" in message && "method" in message) batch.waiting.add(message.id);
    }
    this.batches.add(batch);
    this.answerIfComplete(batch);
    for (const message of messages) this.deliver(message);
  }

  private deliver(message: JSONRPCMessage): void {
    // A cancelled request gets no answer, so nothing must wait for one. A subscription gets none while it lasts.
    if ("method" in message && message.method === "notifications/cancelled") {
      this.settleInBatch(message.params?.requestId);
      this.unanswered.delete(message.params?.requestId);
    } else if ("method" in message && "id" in message && message.method !== "subscriptions/listen") {
      this.unanswered.add(message.id);
    }
    try {
      this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
    }
  }

  /** Ends a batch's wait for one request. Returns false when the request came in no batch. */
  private settleInBatch(id: unknown, answer?: JSONRPCMessage): boolean {
    const batch = this.batches.values().find(({ waiting }) => waiting.has(id));
    if (!batch) return false;
    batch.waiting.delete(id);
    if (answer) batch.answers.push(answer);
    this.answerIfComplete(batch);
    return true;
  }

  private answerIfComplete(batch: Batch): void {
    if (batch.waiting.size > 0) return;
    this.batches.delete(batch);
    if (batch.answers.length > 0) void this.write(batch.answers);
  }

  /** Never rejects: an output that fails closes the transport. */
  private write(json: object): Promise<void> {
    const line = `${JSON.stringify(json)}\n`;
    this.written = this.written
      .then(async () => {
        await this.writeLine(line);
      })
      .catch(() => this.close());
    return this.written;
  }
}

function asMessage(json: unknown): JSONRPCMessage | undefined {
  try {
    return parseJSONRPCMessage(json);
  } catch {
    return undefined;
  }
}

/** The id of a request whose middle is missing. Clients write it either before or after `params`. */
function idIn(ends: string): RequestId | null {
  const id = (ID_AT_START.exec(ends) ?? ID_AT_END.exec(ends))?.[1];
  if (id === undefined) return null;
  return id.startsWith('"') ? id.slice(1, -1) : Number(id);
}

function invalid(json: unknown): object {
  const { id, method } = Object(json);
  const isRequest = method !== undefined && (typeof id === "string" || typeof id === "number");
  return refusal(isRequest ? id : null, "The message is not JSON-RPC 2.0 as MCP has it.");
}

function refusal(id: RequestId | null, message: string, code = ProtocolErrorCode.InvalidRequest): object {
  return { jsonrpc: "2.0", id, error: { code, message } };
}
