import { UserError } from "@librarian/base/errors";
import { backendTitles } from "@librarian/harness/backends";
import type { ActivityLog } from "@librarian/mcp/activity";
import { listTraces, type Memory, readTrace } from "@librarian/memory";
import { Hono } from "hono";
import { z } from "zod";
import { checked } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import { activityRoutes } from "./activity.ts";
import { agentRoutes } from "./agents.ts";
import type { Config } from "./api-types.ts";
import { browseRoutes } from "./browse.ts";
import { watchChangeStamps } from "./change-stamps.ts";
import { changeRoutes } from "./changes.ts";
import { chatRoutes } from "./chat.ts";
import { noteRoutes } from "./notes/actions.ts";
import { editorRoutes } from "./notes/editor.ts";
import { problemRoutes } from "./notes/problems.ts";
import { pages } from "./pages.ts";
import { limit } from "./query.ts";
import { attachmentRoutes, keepsLineBreaks } from "./vault.ts";

export interface RouteOptions {
  memory: Memory;
  activity: ActivityLog;
  /** Who an edit, a review or an undo is attributed to: `human:<name>`. */
  person: string;
  /** Librarian's home, which says what projects are muted. */
  home: string;
  /** Whether the bundle is a scratch copy of the example. */
  example?: boolean;
  /** The folder of this installation, for the commands that an empty memory shows. */
  installRoot: string;
  /** The built browser app. */
  uiFolder: string;
}

/** The browser app and the routes behind it. It answers every page address, so it is mounted last. */
export function routes({ memory, activity, person, home, example, installRoot, uiFolder }: RouteOptions): Hono<WebEnv> {
  const { kb, harness } = memory;
  const app = new Hono<WebEnv>();
  const changeStamps = watchChangeStamps(kb, activity.file);
  app.get("/api/pulse", (c) => c.json(changeStamps()));
  app.get("/api/config", async (c) =>
    c.json({
      bundleRoot: kb.root,
      example,
      installRoot,
      backend: harness?.backend ?? "none",
      harnesses: backendTitles("or"),
      model: harness?.identity().model ?? "",
      signedIn: c.var.signedIn,
      authConfigured: c.var.canSignIn,
      lineBreaks: await keepsLineBreaks(kb.root),
    } satisfies Config),
  );
  app.get("/api/traces", (c) =>
    c.json(listTraces(kb.root, checked(c.req.query(), z.object({ limit: limit(500, 500) })).limit)),
  );
  app.get("/api/trace", (c) => {
    const trace = readTrace(kb.root, checked(c.req.query(), z.object({ id: z.string("give a trace's id") })).id);
    if (!trace) throw new UserError("There is no such trace. Only the newest are kept.", "not-found");
    return c.json(trace);
  });
  const parts = [
    browseRoutes(kb),
    attachmentRoutes(kb),
    changeRoutes(kb, person),
    editorRoutes(kb, person),
    noteRoutes(kb, person),
    problemRoutes(kb, person),
    agentRoutes(kb, home, person),
    chatRoutes(memory),
    activityRoutes(activity),
    pages(uiFolder),
  ];
  for (const part of parts) app.route("/", part);
  return app;
}
