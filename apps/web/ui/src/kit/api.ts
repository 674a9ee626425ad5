import { inCollection } from "./collection.ts";
import { Store } from "./state/store.ts";
import { token } from "./state/token.ts";

/** A request that failed. `status` is 0 when the service did not answer. The message can be shown as it is. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Counts this browser's writes. Every view loads again after one. */
export const writes = new Store(0);

type Parameters = Record<string, string | number | boolean | undefined | null>;

/** A path with a query string. Empty and false values are left out. */
export function withQuery(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return query ? `${path}?${query.replaceAll("%2F", "/")}` : path;
}

/** `fetch` with this browser's token. Anything but success is an `ApiError`. */
export async function request(url: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (token.value && /^[ -~]+$/.test(token.value) && !headers.has("authorization")) {
    headers.set("authorization", `Bearer ${token.value}`);
  }
  const response = await fetch(inCollection(url), { ...init, headers }).catch((error) => {
    if (init.signal?.aborted) throw error;
    throw new ApiError(0, "Librarian does not answer. Check that ./start.sh is still running.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new ApiError(response.status, body?.error ?? `The request failed with status ${response.status}.`);
}

export async function get<T>(url: string, signal?: AbortSignal): Promise<T> {
  return (await request(url, { signal })).json();
}

/** Posts JSON, and then lets every view load again. */
export async function post<T>(url: string, body: unknown = {}, signal?: AbortSignal): Promise<T> {
  try {
    const headers = { "content-type": "application/json" };
    return await (await request(url, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
  } finally {
    writes.set(writes.value + 1);
  }
}

/** Saves a response as a file, and returns its headers. A plain link could not carry the token. */
export async function download(url: string, name: string): Promise<Headers> {
  const response = await request(url);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return response.headers;
}
