import { decode, withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { Draft, type KnowledgeBase, markStillTrue, originalOf, repair } from "@librarian/bundle";
import { markdownLink, readFrontmatter } from "@librarian/okf";
import { Hono } from "hono";
import { z } from "zod";
import { jsonBody } from "../../body.ts";
import type { WebEnv } from "../../guards.ts";
import { path } from "../query.ts";
import { commitDraft, conceptVersion, draftFrom } from "./drafts.ts";

const confirmation = conceptVersion.extend({ until: z.iso.date().optional() });
const choice = conceptVersion.extend({ originalHash: z.string(), keep: z.enum(["original", "second"]) });

/** The actions that settle what `/validate` lists. None needs a worker. `actor` is the signed-in person. */
export function problemRoutes(kb: KnowledgeBase, actor: string): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api/problems");
  app.post("/repair", async (c) => c.json(await repair(kb, actor)));
  app.post("/still-true", async (c) => {
    const { until, ...seen } = await jsonBody(c, confirmation);
    const { draft, concept } = draftFrom(kb, seen);
    markStillTrue(draft, concept, `Confirmed by ${actor}`, until);
    return c.json(await commitDraft(draft, actor, `Confirmed ${concept.title}`));
  });
  app.post("/link", async (c) => {
    const { to, ...seen } = await jsonBody(c, conceptVersion.extend({ to: path }));
    const { draft, concept } = draftFrom(kb, seen);
    const other = kb.read(to);
    if (!other || other.path === concept.path) throw new UserError(`There is no other concept at ${to}.`);
    draft.patch(concept.path, { append: `See also ${markdownLink(other.title, other.path)}.` }, `Linked by ${actor}`);
    return c.json(await commitDraft(draft, actor, `Linked ${concept.title} to ${other.title}`));
  });
  app.post("/choose-version", async (c) => {
    const { originalHash, keep, ...seen } = await jsonBody(c, choice);
    const { draft, concept: second } = draftFrom(kb, seen);
    if (originalOf(second.path) === second.path) throw new UserError(`${second.path} is not a second version.`);
    const original = draft.readVersion(originalOf(second.path), originalHash);
    if (keep === "second" && withEol(second.text) !== withEol(original.text)) {
      draft.saveEditorText(original.path, second.text, "Took its second version");
    }
    draft.delete(second.path, `Settled by ${actor}`);
    return c.json(await commitDraft(draft, actor, `Settled the two versions of ${original.title}`));
  });
  app.post("/utf-8", async (c) => {
    const { path, title, bytes, text } = draftFrom(kb, await jsonBody(c, conceptVersion)).concept;
    const { charset, lossy } = decode(bytes).encoding;
    if (charset !== "windows-1252" || lossy) {
      throw new UserError(`Librarian cannot tell which letters ${path} holds. Save it as UTF-8 in your own editor.`);
    }
    const edits = [{ path, before: bytes, after: Buffer.from(text) }];
    return c.json(await kb.commit({ actor, summary: `Saved ${title} as UTF-8`, edits }));
  });
  app.post("/add-types", async (c) => {
    const draft = new Draft(kb, { access: "person" });
    const untyped = (await kb.find()).filter(
      ({ path, type, ignored }) => !type && !ignored && kb.team?.isNote(path) !== false,
    );
    for (const { path } of untyped) {
      try {
        if (!readFrontmatter(draft.peek(path)?.text ?? "").error) draft.label(path, { type: "Note" }, "");
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        draft.warnings.add(`${path} was left as it is: ${error.message}`);
      }
    }
    return c.json(await commitDraft(draft, actor, `Gave ${plural(draft.written.length, "note")} the type Note`));
  });
  return app;
}
