import { brotliDecompressSync, unzipSync } from "node:zlib";
import { codeOf, messageOf, UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { checkedAddresses, type Network, publicNetwork } from "./address.ts";
import type { Environment } from "./connection.ts";
import { isExemptFromProxy } from "./proxy.ts";

export type { Network } from "./address.ts";

export interface FetchOptions {
  /** 5 MiB unless given. It holds after decompression too. */
  maxBytes?: number;
  /** For all hops together; 20 s unless given. */
  timeoutMs?: number;
  /** Sent to the first origin only, never across a redirect to another. */
  headers?: Record<string, string>;
  signal?: AbortSignal;
  network?: Network;
  /** For `NO_PROXY`. */
  environment?: Environment;
  /** Certificates to trust in place of the system's, as PEM. */
  ca?: string;
}

export interface Fetched {
  /** Where the redirects ended. */
  url: string;
  status: number;
  headers: Headers;
  body: Uint8Array;
}

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/**
 * GETs a URL from public addresses only. Each hop is resolved once and the connection goes to the address that was
 * checked, so a name cannot be rebound in between. Any status is returned; everything else throws `UserError`.
 */
export async function fetchPublic(address: string, options: FetchOptions = {}): Promise<Fetched> {
  const { timeoutMs = 20_000 } = options;
  const first = webUrl(address);
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = options.signal ? AbortSignal.any([timeout, options.signal]) : timeout;
  try {
    return await follow(first, options, signal);
  } catch (error) {
    if (error instanceof UserError) throw error;
    const why = timeout.aborted ? `no full answer within ${timeoutMs / 1000} s` : (codeOf(error) ?? messageOf(error));
    throw new UserError(`Could not fetch from ${first.host}: ${why}. Check the address, or try again later.`);
  }
}

/** The body as text, in the character set that its mark, its header or its first tags name. */
export function textOf({ headers, body }: Fetched): string {
  const start = Buffer.from(body.subarray(0, 1024)).toString("latin1");
  const marked = { "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be", "\xef\xbb": "utf-8" }[start.slice(0, 2)];
  const named =
    /charset=["']?([\w-]+)/i.exec(headers.get("content-type") ?? "") ?? /<meta[^>]+charset=["']?([\w-]+)/i.exec(start);
  try {
    return new TextDecoder(marked ?? named?.[1] ?? "utf-8").decode(body);
  } catch {
    return new TextDecoder().decode(body);
  }
}

/** The address as a URL without its fragment. Throws `UserError` unless it is plain http or https. */
export function webUrl(address: string, base?: URL): URL {
  const url = URL.parse(address.trim(), base);
  if (url?.username || url?.password) throw new UserError("The URL holds a user name or password. Give it without.");
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new UserError(`"${clip(address, 200)}" is not a web address. Give a full http:// or https:// URL.`);
  }
  url.hash = "";
  return url;
}

async function follow(first: URL, options: FetchOptions, signal: AbortSignal): Promise<Fetched> {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await get(url, url.origin === first.origin ? options : { ...options, headers: {} }, signal);
    const { status, headers } = response;
    const location = REDIRECTS.includes(status) && headers.get("location");
    if (!location) return { url: url.href, status, headers, body: await readBody(response, options.maxBytes) };
    await response.body?.cancel();
    url = webUrl(location, url);
  }
  throw new UserError(`${first.host} redirects more than ${MAX_REDIRECTS} times. Give the page's final address.`);
}

async function get(url: URL, options: FetchOptions, signal: AbortSignal): Promise<Response> {
  signal.throwIfAborted();
  const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const addresses = await Promise.race([checkedAddresses(url, options.network ?? publicNetwork), aborted]);
  const headers = new Headers({ "user-agent": "Librarian", "accept-encoding": "gzip, br" });
  for (const [name, value] of Object.entries({ ...options.headers, host: url.host })) headers.set(name, value);
  const tls = { serverName: url.hostname.replace(/^\[|\]$/g, ""), ca: options.ca };
  const proxy = isExemptFromProxy(url, options.environment ?? {}) ? false : undefined;
  let failure: unknown;
  for (const address of addresses) {
    const pinned = new URL(url);
    pinned.hostname = address.includes(":") ? `[${address}]` : address;
    try {
      return await fetch(pinned, {
        headers,
        tls,
        proxy,
        signal,
        redirect: "manual",
        decompress: false,
        keepalive: false,
      });
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

async function readBody(response: Response, maxBytes = 5 * 2 ** 20): Promise<Uint8Array> {
  const limit = maxBytes % 2 ** 20 === 0 ? `${maxBytes / 2 ** 20} MiB` : `${maxBytes} bytes`;
  const tooLarge = new UserError(`The page is larger than ${limit}. Fetch a smaller one.`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge;
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks);
  const encoding = response.headers.get("content-encoding")?.toLowerCase() ?? "";
  if (size === 0 || !["gzip", "deflate", "br"].includes(encoding)) return body;
  try {
    return (encoding === "br" ? brotliDecompressSync : unzipSync)(body, { maxOutputLength: maxBytes });
  } catch (error) {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge : error;
  }
}
