/** How to reach an MCP server. It may hold credentials anywhere, so it is never stored or shown. */
export type Connection = StdioConnection | RemoteConnection;

export interface StdioConnection {
  transport: "stdio";
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

export interface RemoteConnection {
  transport: "http" | "sse";
  url: string;
  headers: Record<string, string>;
}

export type Environment = Record<string, string | undefined>;

/** Why a server could not be used. */
export type Failure = "timeout" | "unreachable" | "unauthorized" | "exited" | "flood" | "protocol" | "cancelled";

/** Another server failed. The message says how, and holds none of the connection's credentials. */
export class ServerError extends Error {
  constructor(
    message: string,
    readonly failure: Failure,
    /** The HTTP status, where there was one. */
    readonly status?: number,
  ) {
    super(message);
  }
}
