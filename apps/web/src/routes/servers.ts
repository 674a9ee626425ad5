import type { Playbooks } from "@librarian/playbooks";
import { Hono } from "hono";
import * as z from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";

const name = z.string("give a server's name").min(1);

/** The routes for MCP servers and their playbooks. */
export function serverRoutes(open: () => Promise<Playbooks>): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/servers", async (c) => {
    const playbooks = await open();
    return c.json(await playbooks.summaries());
  });
  app.get("/server", async (c) => {
    const query = checked(c.req.query(), z.object({ name }));
    const playbooks = await open();
    return c.json(await playbooks.detail(query.name));
  });
  app.post("/servers/refresh", async (c) => {
    const { server } = await jsonBody(c, z.object({ server: name.optional() }));
    const playbooks = await open();
    return c.json(await playbooks.refresh(server));
  });
  app.post("/servers/compact", async (c) => {
    const { server } = await jsonBody(c, z.object({ server: name }));
    const playbooks = await open();
    const proposal = await playbooks.compact(server);
    return proposal ? c.json({ ran: true, proposalId: proposal.id }, 201) : c.json({ ran: false });
  });
  return app;
}
