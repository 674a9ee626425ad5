import type { ActivityLog, Call } from "@librarian/mcp/activity";
import { Hono } from "hono";
import { z } from "zod";
import { checked } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import { limit } from "./query.ts";

const FACETS = ["client", "method", "tool", "status", "transport"] as const;
/** How many of the newest calls are looked at for the values that a filter offers. */
const FACET_CALLS = 5000;
const ALL = 1_000_000;

const word = z.string().optional();
const instant = z.coerce.date("give an ISO 8601 time, such as 2026-06-30T14:00:00Z").optional();
const query = z.object({
  id: word,
  client: word,
  method: word,
  tool: word,
  status: word,
  transport: word,
  from: instant,
  to: instant,
  limit: limit(200, ALL),
  format: z.enum(["json", "ndjson"]).default("json"),
  download: word,
});

/** The values that each filter can take. */
export type Facets = Record<(typeof FACETS)[number], string[]>;

/** The log of MCP calls. A download holds every call that matches, unless `limit` is given. */
export function activityRoutes(log: ActivityLog): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api/activity");
  app.get("/", async (c) => {
    const { limit, format, download, ...filter } = checked(c.req.query(), query);
    const count = download && !c.req.query("limit") ? ALL : limit;
    const calls = await first(log.read(filter), count);
    if (download) c.header("Content-Disposition", `attachment; filename="librarian-activity.${format}"`);
    if (format === "json") return c.json(calls);
    return c.body(calls.map((call) => `${JSON.stringify(call)}\n`).join(""), 200, {
      "Content-Type": "application/x-ndjson",
    });
  });
  app.get("/facets", async (c) => {
    const calls = await first(log.read(), FACET_CALLS);
    const valuesOf = (name: keyof Facets): string[] => [...new Set(calls.flatMap((call) => call[name] ?? []))].sort();
    return c.json(Object.fromEntries(FACETS.map((name) => [name, valuesOf(name)])));
  });
  return app;
}

async function first(calls: AsyncIterable<Call>, count: number): Promise<Call[]> {
  const taken: Call[] = [];
  for await (const call of calls) {
    taken.push(call);
    if (taken.length === count) break;
  }
  return taken;
}
