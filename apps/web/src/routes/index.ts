import { UserError } from "@librarian/base/errors";
import type { CombinedNotes } from "@librarian/bundle/team";
import { backendTitles } from "@librarian/harness/backends";
import type { ActivityLog } from "@librarian/mcp/activity";
import { listTraces, type Memory, type PastConversations, readTrace } from "@librarian/memory";
import { Hono } from "hono";
import { z } from "zod";
import { checked } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import { activityRoutes } from "./activity.ts";
import { agentRoutes, type LastTurnIn, pinRoutes } from "./agents.ts";
import type { Config } from "./api-types.ts";
import { watchChangeStamps } from "./change-stamps.ts";
import { changeRoutes } from "./changes.ts";
import { chatRoutes } from "./chat.ts";
import { noteRoutes } from "./notes/actions.ts";
import { editorRoutes } from "./notes/editor.ts";
import { problemRoutes } from "./notes/problems.ts";
import { pages } from "./pages.ts";
import { limit } from "./query.ts";
import { browseRoutes } from "./reading/browse.ts";
import { attachmentRoutes, keepsLineBreaks } from "./reading/vault.ts";
import { type BundleRoutes, teamRoutes } from "./team.ts";

export interface RouteOptions {
  memory: Memory;
  /** The notes of the repository that the service was started in, as its `librarian.toml` is now. */
  notes?: () => Promise<CombinedNotes>;
  /** What is forgotten leaves these too. */
  conversations?: PastConversations;
  /** For the preview of a brief. */
  lastTurnIn?: LastTurnIn;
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

const bundleRoutesWith =
  (conversations?: PastConversations): BundleRoutes =>
  (kb, person) => [
    browseRoutes(kb),
    attachmentRoutes(kb),
    changeRoutes(kb, person),
    editorRoutes(kb, person),
    noteRoutes(kb, person, conversations),
    problemRoutes(kb, person),
    pinRoutes(kb, person),
  ];

/** The browser app and the routes behind it. It answers every page address, so it is mounted last. */
export function routes(options: RouteOptions): Hono<WebEnv> {
  const { memory, notes = async () => memory.notes, activity, person, home, example, installRoot, uiFolder } = options;
  const { kb, harness } = memory;
  const app = new Hono<WebEnv>();
  const bundleRoutes = bundleRoutesWith(options.conversations);
  const changeStamps = watchChangeStamps(kb, activity.file);
  app.use("/api/*", teamRoutes(notes, bundleRoutes));
  app.get("/api/pulse", async (c) => {
    const stamps = changeStamps();
    const repo = c.req.query("notes") && (await notes()).repo;
    return c.json(repo ? { ...stamps, bundle: await repo.fingerprint() } : stamps);
  });
  app.get("/api/config", async (c) => {
    const { repo, checkout, problem } = await notes();
    const { root } = repo && c.req.query("notes") ? repo : kb;
    return c.json({
      bundleRoot: root,
      ...((repo || problem) && { repository: { name: checkout?.project ?? "", folder: repo?.team.folder } }),
      example,
      installRoot,
      backend: harness?.backend ?? "none",
      harnesses: backendTitles("or"),
      model: harness?.identity().model ?? "",
      signedIn: c.var.signedIn,
      authConfigured: c.var.canSignIn,
      lineBreaks: await keepsLineBreaks(root),
    } satisfies Config);
  });
  app.get("/api/traces", (c) =>
    c.json(listTraces(kb.root, checked(c.req.query(), z.object({ limit: limit(500, 500) })).limit)),
  );
  app.get("/api/trace", (c) => {
    const trace = readTrace(kb.root, checked(c.req.query(), z.object({ id: z.string("give a trace's id") })).id);
    if (!trace) throw new UserError("There is no such trace. Only the newest are kept.", "not-found");
    return c.json(trace);
  });
  const parts = [
    ...bundleRoutes(kb, person),
    agentRoutes(kb, home, options.lastTurnIn),
    chatRoutes(memory),
    activityRoutes(activity),
    pages(uiFolder),
  ];
  for (const part of parts) app.route("/", part);
  return app;
}
