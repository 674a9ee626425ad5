import { setTimeout as sleep } from "node:timers/promises";
import { clip, oneLine } from "@librarian/okf/page";
import { codeOf, messageOf } from "@librarian/okf/problem";
import {
  Client,
  ProtocolError,
  SdkHttpError,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { type Connection, type Environment, ServerError } from "./connection.ts";
import { errorFilter } from "./credentials.ts";
import { remoteTransport } from "./remote.ts";
import { ChildTransport } from "./stdio.ts";

export interface SessionOptions {
  /** For the whole exchange, from launch to the last answer. */
  timeoutMs: number;
  /** Ours. A child gets HOME, PATH, locale, proxy and certificate settings from it, and then its own `env`. */
  environment: Environment;
  signal?: AbortSignal;
}

type Work<T> = (client: Client, request: { timeout: number }) => Promise<T>;
type Era = "legacy" | "auto";

const MAX_RECEIVED_MIB = 32;

/** Connects, does `work` and disconnects. It throws only `ServerError`, and no process outlives it. */
export async function withSession<T>(connection: Connection, options: SessionOptions, work: Work<T>): Promise<T> {
  const session = new Session(options);
  try {
    return await session.run(connection, work);
  } catch (error) {
    throw explain(error, connection, session.stderr);
  } finally {
    await session.close();
  }
}

class Session {
  readonly #failure = Promise.withResolvers<never>();
  #transport?: Transport;
  #received = 0;
  #over = false;

  constructor(private readonly options: SessionOptions) {}

  get stderr(): string {
    return this.#transport instanceof ChildTransport ? this.#transport.stderr : "";
  }

  async run<T>(connection: Connection, work: Work<T>): Promise<T> {
    const { timeoutMs, signal } = this.options;
    const cancelled = new ServerError("the call was cancelled", "cancelled");
    if (signal?.aborted) throw cancelled;
    const cancel = () => this.#failure.reject(cancelled);
    const late = () => this.#failure.reject(new ServerError(`no answer within ${timeoutMs / 1000} s`, "timeout"));
    const timer = setTimeout(late, timeoutMs);
    signal?.addEventListener("abort", cancel);
    try {
      const done = this.#connect(connection).then((client) => work(client, this.#request));
      return await Promise.race([done, this.#failure.promise]);
    } finally {
      this.#over = true;
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    }
  }

  async close(): Promise<void> {
    const transport = this.#transport;
    if (transport instanceof StreamableHTTPClientTransport) {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(500, undefined, { ref: false })]);
    }
    await transport?.close().catch(() => {});
  }

  /** Our own timer fires first and covers every step. */
  get #request(): { timeout: number } {
    return { timeout: this.options.timeoutMs + 1_000 };
  }

  /** `initialize` goes first, because some servers exit on any other opening. */
  async #connect(connection: Connection): Promise<Client> {
    try {
      return await this.#open(connection, "legacy");
    } catch (refusal) {
      const status = statusOf(refusal);
      const others: [Connection, Era][] = [];
      if (refusal instanceof ProtocolError || status === 400) others.push([connection, "auto"]);
      // Several clients give a bare URL, which may be either kind.
      if (connection.transport !== "stdio" && [400, 404, 405].includes(status ?? 0)) {
        others.push([{ ...connection, transport: connection.transport === "http" ? "sse" : "http" }, "legacy"]);
      }
      for (const [other, era] of others) {
        await this.close();
        const client = this.#over ? undefined : await this.#open(other, era).catch(() => undefined);
        if (client) return client;
      }
      throw refusal;
    }
  }

  async #open(connection: Connection, era: Era): Promise<Client> {
    const failed = this.#failure.reject;
    const received = (size: number) => {
      this.#received += size;
      if (this.#received <= MAX_RECEIVED_MIB * 2 ** 20) return;
      failed(new ServerError(`it sent more than ${MAX_RECEIVED_MIB} MiB`, "flood"));
    };
    this.#transport =
      connection.transport === "stdio"
        ? new ChildTransport(connection, this.options.environment, { received, failed })
        : remoteTransport(connection, received);
    const client = new Client({ name: "librarian", version: "1" }, { versionNegotiation: { mode: era } });
    await client.connect(this.#transport, this.#request);
    return client;
  }
}

function statusOf(error: unknown): number | undefined {
  if (error instanceof UnauthorizedError) return 401;
  if (error instanceof SdkHttpError) return error.status;
  return error instanceof SseError ? error.code : undefined;
}

function explain(error: unknown, connection: Connection, stderr: string): ServerError {
  const filter = errorFilter(connection);
  if (error instanceof ServerError) {
    const said = error.failure === "exited" || error.failure === "timeout" ? lastWords(filter(stderr)) : "";
    return new ServerError(said ? `${error.message}; it said: ${said}` : error.message, error.failure);
  }
  const status = statusOf(error);
  if (status === 401 || status === 403) {
    return new ServerError(`it wants a sign-in or other credentials (HTTP ${status})`, "unauthorized");
  }
  if (status !== undefined && status >= 300) return new ServerError(`it answered HTTP ${status}`, "unreachable");
  const message = clip(oneLine(filter(messageOf(error))), 400);
  const unreachable = connection.transport !== "stdio" && (error instanceof SseError || isNetworkError(error));
  return new ServerError(message, unreachable ? "unreachable" : "protocol");
}

function isNetworkError(error: unknown): boolean {
  return /^(E[A-Z_]+|Connection\w+|FailedToOpenSocket|\w*CERT\w*)$/.test(codeOf(error) ?? "");
}

/** The line that names the error, since a stack trace usually follows it; failing that, the last lines. */
function lastWords(stderr: string): string {
  const lines = Bun.stripANSI(stderr)
    .split("\n")
    .filter((line) => line.trim() && !/^\s+at /.test(line));
  const named = lines.findLast((line) => /^\s*\w*(error|exception)( \[\w+\])?:/i.test(line));
  return clip(oneLine(named ?? lines.slice(-3).join(" ")), 300);
}
