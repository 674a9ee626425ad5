import { setTimeout as sleep } from "node:timers/promises";
import {
  Client,
  ProtocolError,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { type Connection, type Environment, ServerError } from "./connection.ts";
import { explain, statusOf } from "./failure.ts";
import { remoteTransport } from "./remote.ts";
import { ChildTransport } from "./stdio.ts";

export interface Limits {
  /** For the whole exchange, from launch to the last answer. */
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface RequestLimits {
  timeout: number;
  signal: AbortSignal;
}

type Negotiation = "legacy" | "auto";

const MAX_RECEIVED_MIB = 32;

/** One connection to a server, opened by its first exchange. */
export class Session {
  readonly #broken = new AbortController();
  #client?: Promise<Client>;
  #transport?: Transport;
  #received = 0;

  constructor(
    private readonly connection: Connection,
    private readonly environment: Environment,
  ) {}

  /** False once it is closed, or the server has exited, flooded or failed to open. */
  get usable(): boolean {
    return !this.#broken.signal.aborted;
  }

  /** Does `work` within the limits. Throws only `ServerError`. */
  async exchange<T>(limits: Limits, work: (client: Client, request: RequestLimits) => Promise<T>): Promise<T> {
    const stop = new AbortController();
    const stopped = new Promise<never>((_, reject) =>
      stop.signal.addEventListener("abort", () => reject(stop.signal.reason)),
    );
    const outside = AbortSignal.any([this.#broken.signal, ...(limits.signal ? [limits.signal] : [])]);
    const interrupt = () => stop.abort(this.#broken.signal.reason ?? new ServerError("it was cancelled", "cancelled"));
    const late = () => stop.abort(new ServerError(`no answer within ${limits.timeoutMs / 1000} s`, "timeout"));
    const timer = setTimeout(late, limits.timeoutMs);
    outside.addEventListener("abort", interrupt);
    if (outside.aborted) interrupt();
    // The SDK's own timer must not fire before ours, which covers every step.
    const request = { timeout: limits.timeoutMs + 1_000, signal: stop.signal };
    this.#received = 0;
    try {
      return await Promise.race([stopped, this.#opened(request).then((client) => work(client, request))]);
    } catch (error) {
      const stderr = this.#transport instanceof ChildTransport ? this.#transport.stderr : "";
      throw explain(error, this.connection, stderr);
    } finally {
      clearTimeout(timer);
      outside.removeEventListener("abort", interrupt);
    }
  }

  /** Disconnects. No process outlives this. */
  async close(): Promise<void> {
    this.#broken.abort(new ServerError("the connection was closed", "cancelled"));
    await this.#disconnect();
  }

  #fail(error: unknown): void {
    this.#broken.abort(error);
    void this.#disconnect();
  }

  async #disconnect(): Promise<void> {
    const transport = this.#transport;
    if (transport instanceof StreamableHTTPClientTransport) {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(500, undefined, { ref: false })]);
    }
    await transport?.close().catch(() => {});
  }

  async #opened(request: RequestLimits): Promise<Client> {
    request.signal.throwIfAborted();
    this.#client ??= this.#connect(this.connection, request).catch((error: unknown) => {
      this.#fail(error);
      throw error;
    });
    return this.#client;
  }

  /** `initialize` goes first, because some servers exit on any other opening. */
  async #connect(connection: Connection, request: RequestLimits): Promise<Client> {
    try {
      return await this.#open(connection, "legacy", request);
    } catch (refusal) {
      const status = statusOf(refusal);
      const others: [Connection, Negotiation][] = [];
      if (refusal instanceof ProtocolError || status === 400) others.push([connection, "auto"]);
      // Several clients give a bare URL, which may be either kind.
      if (connection.transport !== "stdio" && [400, 404, 405].includes(status ?? 0)) {
        others.push([{ ...connection, transport: connection.transport === "http" ? "sse" : "http" }, "legacy"]);
      }
      for (const [other, negotiation] of others) {
        await this.#disconnect();
        request.signal.throwIfAborted();
        const client = await this.#open(other, negotiation, request).catch(() => undefined);
        if (client) return client;
      }
      throw refusal;
    }
  }

  async #open(connection: Connection, negotiation: Negotiation, request: RequestLimits): Promise<Client> {
    const failed = (error: ServerError) => this.#fail(error);
    const received = (size: number) => {
      this.#received += size;
      if (this.#received <= MAX_RECEIVED_MIB * 2 ** 20) return;
      failed(new ServerError(`it sent more than ${MAX_RECEIVED_MIB} MiB`, "flood"));
    };
    this.#transport =
      connection.transport === "stdio"
        ? new ChildTransport(connection, this.environment, { received, failed })
        : remoteTransport(connection, received);
    const client = new Client({ name: "librarian", version: "1" }, { versionNegotiation: { mode: negotiation } });
    await client.connect(this.#transport, request);
    // A dropped SSE stream reconnects by itself, but to a session that the server no longer knows.
    client.onerror = (error) => {
      if (error instanceof SseError) failed(new ServerError("its event stream ended", "unreachable"));
    };
    return client;
  }
}
