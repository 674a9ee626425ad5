import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "@librarian/bundle";
import { type CombinedNotes, teamPerson } from "@librarian/bundle/team";
import { Hono, type MiddlewareHandler } from "hono";
import type { WebEnv } from "../guards.ts";

/** The routes that read and write one `KnowledgeBase`, for a person. */
export type BundleRoutes = (kb: KnowledgeBase, person: string) => Hono<WebEnv>[];

/**
 * Answers a request that has `?notes=repo` from the repository's notes, with the same routes as the personal bundle has.
 * Paths start at the repository's root. A route that is not among them answers as usual.
 */
export function teamRoutes(open: () => Promise<CombinedNotes>, routesOf: BundleRoutes): MiddlewareHandler<WebEnv> {
  const apps = new WeakMap<KnowledgeBase, Promise<Hono<WebEnv>>>();
  const noRoute = new Response();

  async function build(kb: KnowledgeBase): Promise<Hono<WebEnv>> {
    const app = new Hono<WebEnv>();
    for (const part of routesOf(kb, await teamPerson(kb))) app.route("/", part);
    app.notFound(() => noRoute);
    app.onError((error) => {
      throw error;
    });
    return app;
  }

  return async (c, next) => {
    const which = c.req.query("notes");
    if (which === undefined) return next();
    if (which !== "repo") throw new UserError('`notes` is "repo", or is left out.');
    const notes = await open();
    if (!notes.repo && c.req.path === "/api/config") return next();
    const app = await apps.getOrInsertComputed(notes.teamBase(), build);
    const response = await app.fetch(c.req.raw);
    return response === noRoute ? next() : c.newResponse(response.body, response);
  };
}
