import type { Playbooks } from "@librarian/playbooks";
import { Hono } from "hono";
import * as z from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";

const name = z.string("give a server's name").min(1);

/** The routes for MCP servers and their playbooks. */
export function serverRoutes(open: () => Promise<Playbooks>): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/servers", async (c) => c.json(await (await open()).summaries()));
  app.get("/server", async (c) => c.json(await (await open()).detail(checked(c.req.query(), z.object({ name })).name)));
  app.post("/servers/refresh", async (c) => {
    const { server } = await jsonBody(c, z.object({ server: name.optional() }));
    return c.json(await (await open()).refresh(server));
  });
  app.post("/servers/compact", async (c) => {
    const { server } = await jsonBody(c, z.object({ server: name }));
    const proposal = await (await open()).compact(server);
    return proposal ? c.json({ ran: true, proposalId: proposal.id }, 201) : c.json({ ran: false });
  });
  return app;
}
