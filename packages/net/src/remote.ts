import {
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { type RemoteConnection, ServerError } from "./connection.ts";
import { isLoopback } from "./proxy.ts";

/** The transport for a server at a URL. The SDK follows redirects within one origin only, so headers stay there. */
export function remoteTransport(connection: RemoteConnection, received: (size: number) => void): Transport {
  const url = URL.parse(connection.url);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new ServerError("its URL is not an http or https address", "unreachable");
  }
  const headers = new Headers(connection.headers);
  if ((url.username || url.password) && !headers.has("authorization")) {
    const pair = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set("authorization", `Basic ${Buffer.from(pair).toString("base64")}`);
  }
  url.username = "";
  url.password = "";
  const options = { requestInit: { headers: Object.fromEntries(headers) }, fetch: meteredFetch(received) };
  return connection.transport === "sse"
    ? new SSEClientTransport(url, options)
    : new StreamableHTTPClientTransport(url, options);
}

function meteredFetch(received: (size: number) => void): FetchLike {
  return async (url, init) => {
    // The exchange has its own time limit. Bun's would end a call that is silent for five minutes.
    const options = { ...init, timeout: false, ...(isLoopback(new URL(url)) && { proxy: false as const }) };
    const response = await fetch(url, options);
    if (!response.body) return response;
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        received(chunk.length);
        stream.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(meter), response);
  };
}
