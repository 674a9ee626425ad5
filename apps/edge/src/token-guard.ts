import type { MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";

export interface WorkerEnv {
  Bindings: { MCP_TOKEN?: string };
}

const NO_TOKEN = "MCP_TOKEN is not set, so this Worker answers nobody. Run `npx wrangler secret put MCP_TOKEN`.";

/** With `MCP_TOKEN` set, every route but `/health` needs it. Without, a Worker that is not public refuses them all. */
export function tokenGuard(isPublic: boolean): MiddlewareHandler<WorkerEnv> {
  return async (c, next) => {
    const token = c.env.MCP_TOKEN?.trim();
    if (!token) return isPublic ? next() : c.json({ error: NO_TOKEN }, 503);
    const given = /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";
    if (c.req.path === "/health" || (await timingSafeEqual(token, given))) return next();
    const challenge = { "WWW-Authenticate": 'Bearer realm="Librarian"' };
    return c.json({ error: "Send MCP_TOKEN as a bearer token." }, 401, challenge);
  };
}
