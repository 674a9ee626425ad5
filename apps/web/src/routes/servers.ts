import type { Playbooks } from "@librarian/playbooks";
import { Hono } from "hono";
import * as z from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";

const name = z.string("give a server's name").min(1);
const shownNote = z.object({ server: name, path: z.string(), was: z.string() });

/** The routes for MCP servers and their playbooks. Edits are attributed to `person`. */
export function serverRoutes(open: () => Promise<Playbooks>, person: string): Hono<WebEnv> {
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
  app.post("/servers/manifest", async (c) => {
    const edit = await jsonBody(c, z.object({ server: name, toml: z.string(), was: z.string() }));
    const playbooks = await open();
    return c.json({ warnings: await playbooks.correctionsBy(person).saveManifest(edit) });
  });
  app.post("/servers/notes/correct", async (c) => {
    const edit = await jsonBody(c, shownNote.extend({ claim: z.string() }));
    const playbooks = await open();
    return c.json({ warnings: await playbooks.correctionsBy(person).correctNote(edit) });
  });
  app.post("/servers/notes/remove", async (c) => {
    const note = await jsonBody(c, shownNote);
    const playbooks = await open();
    return c.json({ warnings: await playbooks.correctionsBy(person).removeNote(note) });
  });
  return app;
}
