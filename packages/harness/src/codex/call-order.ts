import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { readLines } from "../lines.ts";

/** How long a call waits for an earlier one. Codex can be keeping that one back until this one has its result. */
const HOLD_MS = 3000;
const NOT_RUN = "Error: This call was not run, because an earlier one of the same reply was late. Make it again.";

/** A call that has come from Codex. */
interface HeldCall {
  passOn(): void;
  refuse(): void;
}

/**
 * Codex races the tool calls of one reply against each other. This stands between the relay and the private server,
 * and holds each call back until all that the model gave before it have been passed on. No call overtakes another:
 * if one has waited too long, it is refused, and so is the rest of its reply.
 */
export class CallOrder {
  /** The ids of the calls that are still to be passed on, in the model's order. */
  private waiting: string[] = [];
  private readonly announced = new Set<string>();
  private readonly refused = new Set<string>();
  private readonly held = new Map<string, HeldCall>();

  /** Notes that the model has made this call. Only the first notice of an id counts. */
  announce(id: string): void {
    if (this.announced.has(id)) return;
    this.announced.add(id);
    this.waiting.push(id);
    this.release();
  }

  /** Notes that this call has its result. One with bad arguments gets it without ever arriving. */
  settle(id: string): void {
    this.waiting = this.waiting.filter((other) => other !== id);
    this.release();
  }

  /** Listens beside the private server's socket, under a name that is no longer than that one's. */
  async listen(serverSocket: string): Promise<{ socket: string; close(): void }> {
    const socket = join(dirname(serverSocket), crypto.randomUUID().slice(0, 8));
    const listener = createServer((relay) => this.join(relay, connect(serverSocket)));
    await once(listener.listen(socket), "listening");
    return { socket, close: () => void listener.close() };
  }

  private join(relay: Socket, server: Socket): void {
    const fromRelay = readLines((line) => {
      const passOn = () => void server.write(`${line}\n`);
      const call = parseCall(line);
      if (!call) return passOn();
      const refusal = { jsonrpc: "2.0", id: call.requestId, result: { content: [{ type: "text", text: NOT_RUN }] } };
      this.hold(call.id, { passOn, refuse: () => void relay.write(`${JSON.stringify(refusal)}\n`) });
    });
    // Whole lines, so that a refusal never lands in the middle of one.
    const fromServer = readLines((line) => void relay.write(`${line}\n`));
    relay.setEncoding("utf8").on("data", fromRelay);
    server.setEncoding("utf8").on("data", fromServer);
    relay.on("error", () => {}).on("close", () => server.destroy());
    server.on("error", () => {}).on("close", () => relay.end());
  }

  private hold(id: string, call: HeldCall): void {
    this.held.set(id, call);
    this.release();
    setTimeout(() => this.giveUpOn(id), HOLD_MS).unref();
  }

  private giveUpOn(id: string): void {
    const place = this.waiting.indexOf(id);
    if (place === -1) return;
    for (const later of this.waiting.splice(place)) this.refused.add(later);
    this.release();
  }

  private release(): void {
    for (const id of this.refused) this.take(id)?.refuse();
    for (const id of [...this.waiting]) {
      const call = this.take(id);
      if (!call) return;
      this.waiting.shift();
      call.passOn();
    }
  }

  private take(id: string): HeldCall | undefined {
    const call = this.held.get(id);
    this.held.delete(id);
    return call;
  }
}

/** If the line is a tool call, the model's id for it and the request's own. */
function parseCall(line: string): { id: string; requestId: unknown } | undefined {
  try {
    const { id: requestId, method, params } = JSON.parse(line);
    const id = method === "tools/call" && params._meta?.callId;
    return id ? { id, requestId } : undefined;
  } catch {
    return undefined;
  }
}
