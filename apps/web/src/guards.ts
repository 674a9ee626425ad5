import type { Context, MiddlewareHandler } from "hono";
import { type Access, hasToken, isOwnHost } from "./access.ts";

const FOREIGN = "The request's Origin is another site. Only Librarian's own pages may call it.";

/** What every route can ask of its request: `c.var.signedIn`, and `c.var.canSignIn` (`AUTH_TOKEN` is set). */
export interface WebEnv {
  Variables: { signedIn: boolean; canSignIn: boolean };
}

/** Refuses what a page of another site makes a browser send. */
export function sameSite(access: Access): MiddlewareHandler {
  return async (c, next) => {
    const url = URL.parse(c.req.url);
    if (!url || !isOwnHost(access, url.hostname)) {
      const error = "The Host header does not name this machine. Use localhost, or add it to LIBRARIAN_ALLOWED_HOSTS.";
      return c.json({ error }, 403);
    }
    const origin = c.req.header("origin");
    const from = origin === undefined ? url : URL.parse(origin);
    // A proxy may rewrite the Host header, but not the origin of the page that it serves.
    const proxied = access.allowedHosts?.some((name) => name.toLowerCase() === from?.hostname && from.port === "");
    return from?.host === url.host || proxied ? next() : c.json({ error: FOREIGN }, 403);
  };
}

/** Guards `/api`: every route needs `AUTH_TOKEN`. Where a person has left that blank, anyone may read and nobody write. */
export function personGuard(access: Access): MiddlewareHandler<WebEnv> {
  return async (c, next) => {
    // An image or a link on another site sends no Origin, and could still set an export going.
    if (/^(?:cross|same)-site$/.test(c.req.header("sec-fetch-site") ?? "")) return c.json({ error: FOREIGN }, 403);
    c.set("canSignIn", Boolean(access.authToken));
    c.set("signedIn", hasToken(c.req.header("authorization"), access.authToken));
    const reads = c.req.method === "GET" || c.req.method === "HEAD";
    return reads && !access.authToken ? next() : needsSignIn(c, next);
  };
}

/** Marks a `GET` route under `/api` that does more than read. Every other method needs this already. */
export const needsSignIn: MiddlewareHandler<WebEnv> = async (c, next) => {
  if (c.var.signedIn) return next();
  if (c.var.canSignIn) return unauthorized(c, "Sign in: open the link that start.sh printed, or send AUTH_TOKEN");
  return c.json(
    { error: "AUTH_TOKEN is not set, so nothing can be changed or started here. Set it and start again." },
    503,
  );
};

/** Guards the MCP routes. They go without a token only in the read-only service, which has no `AUTH_TOKEN` either. */
export function agentGuard({ authToken, mcpToken }: Access): MiddlewareHandler {
  return async (c, next) => {
    if (mcpToken) return hasToken(c.req.header("authorization"), mcpToken) ? next() : unauthorized(c, "Send MCP_TOKEN");
    if (!authToken) return next();
    return c.json({ error: "MCP_TOKEN is blank, so MCP over HTTP is off. Set it and start again." }, 503);
  };
}

function unauthorized(c: Context, remedy: string): Response {
  return c.json({ error: `${remedy} as a bearer token.` }, 401, { "WWW-Authenticate": 'Bearer realm="Librarian"' });
}
