import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "@librarian/base/errors";
import { superviseTree } from "@librarian/base/process-tree";
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { type Environment, ServerError, type StdioConnection } from "./connection.ts";

/** What a program needs to run and to find its runtime. A server gets nothing else of our environment. */
const INHERITED =
  /^(HOME|LOGNAME|USER|PATH|SHELL|TERM|TMPDIR|TZ|LANG|LC_\w+|XDG_\w+|DOCKER_HOST|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|(HTTPS?|ALL|NO)_PROXY)$/i;

const GRACE_MS = 500;
const MAX_STRAY_CHARS = 1024 * 1024;
const STDERR_CHARS = 16_000;

export interface StdioLimits {
  /** Told of each chunk of output. */
  received(size: number): void;
  /** Told when the server can no longer be used. */
  failed(error: ServerError): void;
}

/** MCP over a child's pipes. Unlike the SDK's transport it ends grandchildren too, and gives up on a flood. */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server wrote to its error stream. */
  stderr = "";
  #child?: ChildProcess;
  #endTree?: () => Promise<void>;
  #closed?: Promise<void>;
  #partialLine = "";
  #strayChars = 0;

  constructor(
    private readonly connection: StdioConnection,
    private readonly environment: Environment,
    private readonly limits: StdioLimits,
  ) {}

  /** With `stderr`, this is how the SDK tells a pipe from HTTP. */
  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.connection;
    const inherited = Object.entries(this.environment).filter(([name]) => INHERITED.test(name));
    try {
      const child = spawn(command, args, { cwd, env: { ...Object.fromEntries(inherited), ...env }, detached: true });
      this.#child = child;
      this.#endTree = superviseTree(child, { exitWaitMs: GRACE_MS, termWaitMs: GRACE_MS, otherGroups: true });
      await once(child, "spawn");
      this.#listen(child);
    } catch (error) {
      throw new ServerError(this.#whyNotStarted(error), "unreachable");
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.#closed ??= (this.#endTree?.() ?? Promise.resolve()).then(() => this.onclose?.());
    return this.#closed;
  }

  #listen(child: ChildProcess): void {
    // A broken pipe means that the child has exited, which is reported below.
    child.stdin?.on("error", () => {});
    child.stdout?.setEncoding("utf8").on("data", (chunk: string) => this.#read(chunk));
    child.stderr?.setEncoding("utf8").on("data", (chunk: string) => this.#keepStderr(chunk));
    const drained = new Promise((resolve) => child.once("close", resolve));
    child.once("exit", async (code, signal) => {
      // Its last output may still be in the pipes, which a grandchild can hold open for ever.
      await Promise.race([drained, sleep(200, undefined, { ref: false })]);
      if (this.#closed) return;
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      this.limits.failed(new ServerError(`it ${how}`, "exited"));
    });
  }

  #keepStderr(chunk: string): void {
    this.stderr += chunk;
    if (this.stderr.length <= STDERR_CHARS) return;
    // Whole words only: half of a credential would not be recognised as one.
    this.stderr = this.stderr.slice(-STDERR_CHARS).replace(/^\S*/, "");
  }

  #read(chunk: string): void {
    if (this.#closed) {
      this.#child?.stdout?.pause();
      return;
    }
    this.limits.received(chunk.length);
    const lines = chunk.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) {
      const message = parseMessage(line);
      if (message) this.onmessage?.(message);
      else this.#strayChars += Math.max(line.length, 100);
      if (this.#strayChars > MAX_STRAY_CHARS) {
        this.limits.failed(new ServerError("it floods its output with text that is not MCP", "flood"));
        return;
      }
    }
  }

  #whyNotStarted(error: unknown): string {
    const { command, cwd } = this.connection;
    // A whole command line in `command` is a common slip, and its later words may be credentials.
    const program = command.split(/\s/)[0]?.split("=")[0];
    if (cwd !== undefined && !existsSync(cwd)) return `its working folder ${cwd} does not exist`;
    if (codeOf(error) === "ENOENT") return `the command ${program} was not found`;
    return `the command ${program} could not be started (${codeOf(error) ?? "bad command line"})`;
  }
}

/** Many servers print a banner or a log among their messages, and clients tolerate that. */
function parseMessage(line: string): JSONRPCMessage | undefined {
  if (!line.includes('"jsonrpc"')) return undefined;
  try {
    return deserializeMessage(line.trim());
  } catch {
    return undefined;
  }
}
