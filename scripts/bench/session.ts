import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { run } from "./install.ts";
import type { Launch, ToolCall } from "./types.ts";

/** A server, started and connected through the official MCP client over stdio. */
export class Session implements AsyncDisposable {
  private constructor(
    private readonly client: Client,
    private readonly transport: StdioClientTransport,
    private readonly timeout: number,
  ) {}

  /** Resolves when the first `tools/list` has been answered. No request may take more than `timeout` ms. */
  static async open({ command: [command = "", ...args], env }: Launch, timeout: number): Promise<Session> {
    const transport = new StdioClientTransport({
      command,
      args,
      env,
      cwd: env.HOME,
      stderr: "ignore",
      maxBufferSize: 2 ** 30,
    });
    const client = new Client({ name: "bench", version: "1.0.0" });
    try {
      await client.connect(transport, { timeout });
      await client.listTools(undefined, { timeout });
      return new Session(client, transport, timeout);
    } catch (error) {
      await transport.close();
      throw error;
    }
  }

  get pid(): number | undefined {
    return this.transport.pid ?? undefined;
  }

  /** The text of a tool's result. An error throws, so that a fast failure is never taken for a fast answer. */
  async call([name, args]: ToolCall): Promise<string> {
    const result = await this.client.callTool({ name, arguments: args }, { timeout: this.timeout });
    const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
    if (result.isError || /^(?:# )?(?:Error|Search Failed)/.test(text))
      throw new Error(`${name} failed: ${text.slice(0, 300)}`);
    return text;
  }

  /** The resident memory of the server and every process under it, in megabytes. */
  async residentMegabytes(): Promise<number> {
    const listing = await run(["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="]);
    const processes = listing.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
    const kibibytes = (root: number | undefined): number =>
      processes.reduce(
        (sum, [pid, parent, size = 0]) => sum + (pid === root ? size : parent === root ? kibibytes(pid) : 0),
        0,
      );
    return (kibibytes(this.pid) * 1024) / 1e6;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client.close();
  }
}
