import { homedir } from "node:os";
import type { Capabilities } from "@librarian/capabilities";
import {
  acceptUpdate,
  declareSource,
  installedSource,
  removeSource,
  sourceAt,
  syncSources,
  waitingUpdate,
} from "@librarian/capabilities/sources";
import { Hono } from "hono";
import * as z from "zod";
import { checked, jsonBody } from "../body.ts";
import { needsSignIn, type WebEnv } from "../guards.ts";

export type { SyncReport, WaitingUpdate } from "@librarian/capabilities/sources";

const source = z.object({ source: z.string("give a source's id") });
const addition = z.union(
  [
    z.object({ installed: z.literal(true) }),
    z.object({ address: z.string().trim().min(1), id: z.string().optional() }),
  ],
  "give an address, or installed: true",
);

/** The routes that add, sync and remove the sources of capabilities. None of them attests a review. */
export function sourceRoutes(open: () => Promise<Capabilities>): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/sources");
  app.post("/add", async (c) => {
    const request = await jsonBody(c, addition);
    const { options } = await open();
    const home = options.env.HOME ?? homedir();
    const found =
      "installed" in request
        ? await installedSource(home, options.env)
        : sourceAt(
            request.address.replace(/^~(?=\/|$)/, () => home),
            home,
          );
    const id = ("id" in request && request.id) || found.id;
    declareSource(options.root, { ...found, id });
    return c.json(await syncSources(options, { only: [id], apply: true }), 201);
  });
  app.post("/sync", async (c) => {
    const request = await jsonBody(c, source);
    const { options } = await open();
    return c.json(await syncSources(options, { only: [request.source], apply: true }));
  });
  app.post("/remove", async (c) => {
    const request = await jsonBody(c, source);
    const { options } = await open();
    removeSource(options.root, request.source);
    return c.json({});
  });
  app.get("/update", needsSignIn, async (c) => {
    const query = checked(c.req.query(), source.extend({ id: z.string() }));
    const { options } = await open();
    return c.json(await waitingUpdate(options, query.source, query.id));
  });
  app.post("/accept", async (c) => {
    const shown = await jsonBody(c, source.extend({ name: z.string().includes("/"), hash: z.string() }));
    const { options } = await open();
    return c.json({ warnings: await acceptUpdate(options, shown) });
  });
  return app;
}
