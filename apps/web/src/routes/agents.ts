import type { KnowledgeBase } from "@librarian/bundle";
import { ReadOnlyBundle } from "@librarian/bundle/read-only";
import { listPins, pinAsPerson } from "@librarian/memory";
import { isProjectMuted } from "@librarian/memory/mute";
import { briefOf, type LastTurn, recentInjections } from "@librarian/memory/recall";
import { Hono } from "hono";
import { z } from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import type { Brief } from "./api-types.ts";
import { conceptVersion } from "./notes/drafts.ts";
import { limit } from "./query.ts";

/** How the last conversation in a project ended, if that is known. */
export type LastTurnIn = (project: string) => Promise<LastTurn | undefined>;

/** What agents are given unasked. `home` is Librarian's. */
export function agentRoutes(kb: KnowledgeBase, home: string, lastTurnIn?: LastTurnIn): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/brief", async (c) => {
    const { project } = checked(c.req.query(), z.object({ project: z.string().optional() }));
    const muted = project !== undefined && isProjectMuted(home, project);
    if (muted) return c.json({ muted, text: "" } satisfies Brief);
    // Outside any project the last conversation goes by the folder, and a preview has none.
    const last = project ? await lastTurnIn?.(project) : undefined;
    return c.json({ muted, text: await briefText(kb, project, last) } satisfies Brief);
  });
  app.get("/given", (c) => {
    const query = checked(c.req.query(), z.object({ limit: limit(50, 500) }));
    return c.json(recentInjections(kb.root, query.limit));
  });
  return app;
}

/** The pins, and a person's changes to them. */
export function pinRoutes(kb: KnowledgeBase, actor: string): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/pins", async (c) => c.json(await listPins(kb)));
  app.post("/pin", async (c) => {
    const request = await jsonBody(c, conceptVersion.extend({ pinned: z.boolean() }));
    return c.json(await pinAsPerson(kb, { ...request, actor }));
  });
  return app;
}

/** Reads the bundle as a hook does, once its index is up to date. */
function briefText(kb: KnowledgeBase, project?: string, last?: LastTurn): Promise<string> {
  return kb.withIndex(() => {
    const bundle = ReadOnlyBundle.open({ root: kb.root });
    try {
      return bundle?.hasIndex ? briefOf({ bundle, project }, last).text : "";
    } finally {
      bundle?.close();
    }
  });
}
