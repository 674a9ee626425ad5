import { type Mistake, messageOf, UserError } from "@librarian/base/errors";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { type Access, checkAccess } from "./access.ts";
import { limitBody, MAX_API_BYTES, MAX_MCP_BYTES } from "./body.ts";
import { agentGuard, personGuard, sameSite, type WebEnv } from "./guards.ts";

const STATUS = { invalid: 400, "not-found": 404, conflict: 409 } as const satisfies Record<Mistake, number>;

export interface AppOptions {
  access: Access;
  /** Mounted at `/` in this order, behind the guards. */
  routes: Hono<WebEnv>[];
  /** Called with each unexpected error. */
  report?: (error: unknown) => void;
}

/** The service: guards first, so that no route can be reached without them. Every error is `{ error }`. */
export function createApp({ access, routes, report }: AppOptions): Hono<WebEnv> {
  checkAccess(access);
  const app = new Hono<WebEnv>();
  app.use(sameSite(access));
  app.get("/health", (c) => c.json({ status: "ok" }));

  const apiCap = limitBody(MAX_API_BYTES);
  app.use("/api/*", personGuard(access), async (c, next) => {
    c.header("Cache-Control", "no-store");
    c.header("X-Content-Type-Options", "nosniff");
    c.header("Cross-Origin-Resource-Policy", "same-origin");
    // An import is as large as its export was. These routes read a stream, and cap each value in it.
    return ["/api/dreams/guided", "/api/dreams/import"].includes(c.req.path) ? next() : apiCap(c, next);
  });
  for (const path of ["/mcp/*", "/sse", "/message", "/messages", "/health/catalog"])
    app.use(path, agentGuard(access), limitBody(MAX_MCP_BYTES));

  for (const route of routes) app.route("/", route);
  app.notFound((c) => c.json({ error: `There is no route ${c.req.method} ${c.req.path}.` }, 404));
  app.onError((error, c) => {
    if (error instanceof UserError) return c.json({ error: error.message }, STATUS[error.mistake]);
    if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
    report?.(error);
    return c.json({ error: messageOf(error) }, 500);
  });
  return app;
}
