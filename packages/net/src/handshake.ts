import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { RemoteConnection } from "./connection.ts";
import { explain } from "./failure.ts";

const MODES = { "2025": "legacy", "2026": { pin: "2026-07-28" } } as const;

export interface Handshake {
  protocol: string;
  server: string;
  tools: string[];
}

/**
 * Connects over Streamable HTTP in one generation of the protocol, with no fallback to the other, and lists the tools.
 * It throws only `ServerError`.
 */
export async function handshake(
  connection: RemoteConnection,
  generation: keyof typeof MODES,
  timeoutMs: number,
): Promise<Handshake> {
  const { url, headers } = connection;
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  const client = new Client({ name: "librarian", version: "1" }, { versionNegotiation: { mode: MODES[generation] } });
  try {
    await client.connect(transport, { timeout: timeoutMs });
    const { tools } = await client.listTools(undefined, { timeout: timeoutMs });
    const { name = "", version = "" } = client.getServerVersion() ?? {};
    const protocol = client.getNegotiatedProtocolVersion() ?? generation;
    await transport.terminateSession();
    return { protocol, server: `${name} ${version}`.trim(), tools: tools.map((tool) => tool.name) };
  } catch (error) {
    throw explain(error, connection, "");
  } finally {
    await client.close();
  }
}
