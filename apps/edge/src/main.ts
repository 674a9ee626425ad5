// The Cloudflare Worker. It runs in workerd, so nothing that it imports may need the file system or Bun.
import { messageOf } from "@librarian/base/errors";
import { type CatalogDigests, digestsOf } from "@librarian/capabilities/reading";
import { SnapshotFinder } from "@librarian/capabilities/snapshot-finder";
import { logCalls } from "@librarian/mcp/log-calls";
import { answerInJson, wantsPlainJson } from "@librarian/mcp/plain-json";
import { createServer } from "@librarian/mcp/server";
import { skillsToolset } from "@librarian/mcp/skill-tools";
import { createMcpHandler, type McpServer } from "@modelcontextprotocol/server";
import { Hono, type MiddlewareHandler } from "hono";
import { RecentCalls } from "./recent-calls.ts";
import { tokenGuard, type WorkerEnv } from "./token-guard.ts";

export interface WorkerOptions {
  /** The snapshot's JSON. The first call that needs it parses it, since Cloudflare gives a Worker a second to start. */
  snapshot: string;
  /** Whether it answers anyone while `MCP_TOKEN` is not set. */
  isPublic: boolean;
  version: string;
}

/** Under `wrangler dev`, a body that is left unread makes the next request hang. */
const drainBody: MiddlewareHandler = async ({ req: { raw } }, next) => {
  await next();
  if (raw.body && !raw.body.locked) await raw.body.pipeTo(new WritableStream());
};

/**
 * The capability tools over Streamable HTTP. It keeps no sessions, since the next request may reach another instance.
 * @public A snapshot's `index.js` calls it.
 */
export function createWorker({ snapshot, isPublic, version }: WorkerOptions): Hono<WorkerEnv> {
  let finder: SnapshotFinder | undefined;
  const open = async (): Promise<SnapshotFinder> => (finder ??= new SnapshotFinder(snapshot));
  const calls = new RecentCalls();
  const options = { version, toolsets: [skillsToolset(open, () => true)], waitMs: 0, overview: () => "" };
  const newServer = (): McpServer => logCalls(createServer(options), calls, "http");
  const mcp = createMcpHandler(newServer);

  const app = new Hono<WorkerEnv>();
  app.use(drainBody, tokenGuard(isPublic));
  app.get("/health", (c) => c.json({ status: "ok" }));
  app.get("/health/catalog", async (c) => {
    const { catalog } = await open();
    return c.json<CatalogDigests>({ kind: "snapshot", digests: digestsOf(catalog.allForAgents()) });
  });
  app.get("/activity", (c) => c.json({ persistence: "process-memory", calls: calls.matching(c.req.query()) }));
  app.all("/mcp", (c) => mcp.fetch(c.req.raw));
  app.all("/message", ({ req }) => (wantsPlainJson(req.raw) ? answerInJson(newServer(), req.raw) : mcp.fetch(req.raw)));
  app.notFound((c) => c.json({ error: `There is no route ${c.req.method} ${c.req.path}. MCP is at /mcp.` }, 404));
  app.onError((error, c) => c.json({ error: messageOf(error) }, 500));
  return app;
}
