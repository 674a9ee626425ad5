import { keep, recall, Store } from "./store.ts";

/** The `AUTH_TOKEN` that this browser holds. */
export const token = new Store(recall("token"));

/** Keeps a token in this browser, or with `undefined` forgets it. */
export function setToken(value?: string): void {
  keep("token", value);
  token.set(value);
}

/** The token in a sign-in link, or the text itself when it is no such link. */
export function tokenIn(text: string): string {
  const written = /#token=([^&\s]+)/.exec(text)?.[1];
  if (!written) return text.trim();
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}
