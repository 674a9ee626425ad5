import { UserError } from "@librarian/base/errors";
import { isInbox, isInboxNote, type KnowledgeBase, markDeprecated, normalizePath } from "@librarian/bundle";
import { forget, type PastConversations } from "@librarian/memory";
import { Hono } from "hono";
import { z } from "zod";
import { jsonBody } from "../../body.ts";
import type { WebEnv } from "../../guards.ts";
import { path } from "../query.ts";
import { commitDraft, conceptVersion, draftFrom } from "./drafts.ts";

const name = z.string().trim().min(1, "it cannot be blank").max(500);
const move = conceptVersion.extend({ to: path, title: name.optional(), type: name.default("Note") });
const deprecation = conceptVersion.extend({ deprecated: z.boolean() });

/** What a person does to a concept as a whole. `actor` is that person. */
export function noteRoutes(kb: KnowledgeBase, actor: string, conversations?: PastConversations): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.post("/move", async (c) => {
    const { to, title, type, ...seen } = await jsonBody(c, move);
    const { draft, concept } = draftFrom(kb, seen);
    const destination = normalizePath(to.endsWith("/") ? to + concept.path.split("/").at(-1) : to);
    const moves = ![destination, `${destination}.md`].includes(concept.path);
    const retitles = title !== undefined && title !== concept.title;
    if (!moves && !retitles) throw new UserError("That is its path and title already. Change one of them.");
    const occupant = moves && draft.peek(destination);
    if (occupant && occupant.path !== concept.path)
      throw new UserError(`${occupant.path} exists. Choose another path.`);

    if (retitles) draft.patch(concept.path, { frontmatter: { title } }, `Renamed from "${concept.title}"`);
    const [path = concept.path] = moves ? await draft.move(concept.path, destination, `Moved by ${actor}`) : [];
    if (isInboxNote(concept) && !isInbox(path))
      draft.label(path, { type, status: null, intent: null, suggested_path: null }, "Filed");
    const summary = moves ? `Moved ${concept.title} to ${path}` : `Renamed ${concept.title} to ${title}`;
    return c.json({ ...(await commitDraft(draft, actor, summary)), path });
  });
  app.post("/deprecate", async (c) => {
    const { deprecated, ...seen } = await jsonBody(c, deprecation);
    const { draft, concept } = draftFrom(kb, seen);
    const verb = deprecated ? "Deprecated" : "Reinstated";
    markDeprecated(draft, concept, `${verb} by ${actor}`, deprecated);
    return c.json(await commitDraft(draft, actor, `${verb} ${concept.title}`));
  });
  app.post("/delete", async (c) => {
    const { draft, concept } = draftFrom(kb, await jsonBody(c, conceptVersion));
    draft.delete(concept.path, `Deleted by ${actor}`);
    return c.json(await commitDraft(draft, actor, `Deleted ${concept.title}`));
  });
  app.post("/forget", async (c) => {
    const { path, hash } = await jsonBody(c, conceptVersion.extend({ hash: conceptVersion.shape.hash.nullable() }));
    // Nothing brings it back, so it must be what the person saw: that version, or with null no file at all.
    if ((kb.read(path)?.hash ?? null) !== hash) {
      throw new UserError(`${path} changed in the meantime, so nothing was forgotten. Read it again.`, "conflict");
    }
    return c.json(await forget(kb, path, conversations));
  });
  return app;
}
