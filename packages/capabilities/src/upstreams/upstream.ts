import { messageOf } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import type { Connection, Failure, RemoteServer, RemoteTool, ServerError } from "@librarian/net/mcp";
import { z } from "zod";
import { readState, writeJson } from "../catalog/json-file.ts";
import type { Environment } from "../options.ts";
import { placeholderIn, withoutValues } from "./policy.ts";
import { boundedResult, listable, type ToolResult } from "./tools.ts";

export interface Timing {
  /** How long a server has to list its tools. */
  discoveryMs: number;
  /** How long a list, or a failure, is reused before the server is asked again. */
  cacheMs: number;
  /** For how long after a server is first asked `tools/list` waits for it. */
  firstListMs: number;
  /** How much longer it waits for a silent address once another server's tools are known. */
  graceMs: number;
  /** How long a tool may run. */
  callMs: number;
}

export const TIMING: Timing = {
  discoveryMs: 5_000,
  cacheMs: 60_000,
  firstListMs: 1_500,
  graceMs: 250,
  callMs: 600_000,
};

const checkSchema = z.object({
  schemaVersion: z.literal(1),
  /** Tells whether the list belongs to the server that `mcp.json` names now. */
  fingerprint: z.string(),
  checkedAt: z.number(),
  latencyMs: z.number(),
  failure: z.string().optional(),
  /** The last good list, however old. */
  tools: z.array(z.looseObject({ name: z.string(), inputSchema: z.record(z.string(), z.unknown()) })).optional(),
});
type LastCheck = Omit<z.infer<typeof checkSchema>, "tools"> & { tools?: RemoteTool[] };

export interface UpstreamSetup {
  id: string;
  connection: Connection;
  variables: string[];
  env: Environment;
  /** Where the last check is kept between processes. */
  file: string;
  timing: Timing;
}

/** A short hash of a connection. It shows that a key has changed, and is too short to reveal the key. */
export const fingerprintOf = (connection: Connection) => sha256(JSON.stringify(connection)).slice(0, 8);

/** One upstream server: its connection, and the last that is known of its tools. */
export class Upstream {
  readonly fingerprint: string;
  last?: LastCheck;
  /** When this process first asked it, on the clock of `performance.now`. */
  askedAt?: number;
  #server?: RemoteServer;
  #checking?: Promise<void>;
  #listing?: { of: LastCheck | undefined; value: ReturnType<typeof listable> };
  #calls = 0;
  #closed = false;

  constructor(
    private readonly setup: UpstreamSetup,
    private readonly onChecked: () => void,
  ) {
    this.fingerprint = fingerprintOf(setup.connection);
    const stored = readState(setup.file, checkSchema);
    if (stored?.fingerprint === this.fingerprint) this.last = stored as LastCheck;
  }

  /** Its tools as Librarian lists them. They are worked out once for each check. */
  get listing(): ReturnType<typeof listable> {
    if (!this.#listing || this.#listing.of !== this.last)
      this.#listing = { of: this.last, value: listable(this.setup.id, this.last?.tools) };
    return this.#listing.value;
  }

  get expired(): boolean {
    return !this.last || Math.abs(Date.now() - this.last.checkedAt) >= this.setup.timing.cacheMs;
  }

  /** Asks for the tools, unless the last answer is still fresh. It never rejects, and callers share one request. */
  async check({ force = false } = {}): Promise<void> {
    if (force || this.expired) {
      this.askedAt ??= performance.now();
      this.#checking ??= this.#discover().finally(() => {
        this.#checking = undefined;
      });
    }
    await this.#checking;
  }

  /** Calls a tool. A failure is a result that starts with `Error:`, since the fault is not Librarian's. */
  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult> {
    const { variables, env, timing } = this.setup;
    // Sending the placeholder could overwrite the real value, as when a file is read and then written back.
    const hidden = placeholderIn(args, variables);
    if (hidden) {
      const text = `Error: nothing was sent, since the arguments hold the placeholder for the hidden value of ${hidden}. Leave that part out. If the value is no secret, a person can write it in mcp.json in place of the variable.`;
      return { content: [{ type: "text", text }] };
    }
    const reused = this.#server?.usable;
    let server: RemoteServer | undefined;
    this.#calls++;
    try {
      server = await this.#connected();
      const schema = this.last?.tools?.find((tool) => tool.name === name)?.inputSchema;
      const result = await server.callTool({ name, arguments: args }, { timeoutMs: timing.callMs, signal }, schema);
      return boundedResult(result as ToolResult, (blocks) => withoutValues(blocks, variables, env));
    } catch (error) {
      const failure = failureOf(error);
      if (failure !== "cancelled" && failure !== "protocol") await this.#drop(server);
      // A restarted server refuses our old session before it runs the call, so only that call is safe to repeat.
      if (reused && [400, 404].includes((error as ServerError).status ?? 0)) return await this.call(name, args, signal);
      const cause = failure === "protocol" ? withoutValues(messageOf(error), variables, env) : failure;
      const text = `Error: the upstream server failed (${cause}). Try again, or see librarian_list_upstreams.`;
      return { content: [{ type: "text", text }] };
    } finally {
      this.#calls--;
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#drop(this.#server);
  }

  async #discover(): Promise<void> {
    const { variables, env, timing, file } = this.setup;
    const start = performance.now();
    const before = this.last?.tools;
    let outcome: Pick<LastCheck, "tools" | "failure">;
    try {
      const listing = await this.#list(timing.discoveryMs);
      outcome = { tools: withoutValues(listing, variables, env) };
    } catch (error) {
      outcome = { tools: before, failure: failureOf(error) };
    }
    if (this.#closed) return;
    const latencyMs = Math.round(performance.now() - start);
    this.last = { schemaVersion: 1, fingerprint: this.fingerprint, checkedAt: Date.now(), latencyMs, ...outcome };
    try {
      writeJson(file, this.last);
    } catch {
      // Without the file, the next process only has to ask again.
    }
    this.onChecked();
  }

  /** An old connection that fails at once may only have lost its session, so a new one gets the time that is left. */
  async #list(timeoutMs: number): Promise<RemoteTool[]> {
    const reused = this.#server?.usable;
    const deadline = performance.now() + timeoutMs;
    const server = await this.#connected();
    try {
      const { tools, server: itself } = await server.listTools({ timeoutMs });
      // A Librarian may be this very one, whose proxied tools would come back with one more prefix each time.
      return itself.name === "librarian" ? tools.filter(({ name }) => !name.includes("__")) : tools;
    } catch (error) {
      // A server that is slow to list may be busy with a call, which must go on.
      if (this.#calls === 0) await this.#drop(server);
      if (!reused || this.#calls > 0 || failureOf(error) === "timeout") throw error;
      return this.#list(Math.max(1, Math.round(deadline - performance.now())));
    }
  }

  async #connected(): Promise<RemoteServer> {
    const { RemoteServer, ServerError } = await import("@librarian/net/mcp");
    if (this.#closed) throw new ServerError("the connection was closed", "cancelled");
    if (!this.#server?.usable) this.#server = new RemoteServer(this.setup.connection, this.setup.env);
    return this.#server;
  }

  async #drop(server: RemoteServer | undefined): Promise<void> {
    if (this.#server === server) this.#server = undefined;
    await server?.close();
  }
}

function failureOf(error: unknown): Failure {
  return (error as { failure?: Failure }).failure ?? "protocol";
}
