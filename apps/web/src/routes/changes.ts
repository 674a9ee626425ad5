import { readText } from "@librarian/base/encoding";
import { sameBytes } from "@librarian/base/files";
import { type ChangeHeader, type KnowledgeBase, undo } from "@librarian/bundle";
import { editConcept, verifyConcept } from "@librarian/bundle/person";
import { Hono } from "hono";
import { z } from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import { limit, path } from "./query.ts";
import type { ChangePage, HistoryEntry } from "./wire.ts";

const LISTED_FILES = 5;
/** How many of the newest changes are searched for the one that undid a change. */
const UNDO_HORIZON = 500;

const id = z.string("give a change's id").min(1);
const act = z.object({ path, hash: z.string("give the hash of the version that you have read") });
const edit = act.extend({ raw: z.string(), summary: z.string().max(500).optional() });

/** History, and what a signed-in person writes. `actor` is that person. */
export function changeRoutes(kb: KnowledgeBase, actor: string): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/history", (c) => {
    const headers = kb.history(checked(c.req.query(), z.object({ path: path.optional(), limit: limit(50, 10_000) })));
    return c.json(headers.map((header) => toEntry(header, headers)));
  });
  app.get("/change", (c) => c.json(changePage(kb, checked(c.req.query(), z.object({ id })).id)));
  app.post("/undo", async (c) => c.json(await undo(kb, (await jsonBody(c, z.object({ id }))).id, actor)));
  app.post("/verify", async (c) => c.json(await verifyConcept(kb, { ...(await jsonBody(c, act)), actor })));
  app.post("/concept", async (c) => {
    const { raw, ...rest } = await jsonBody(c, edit);
    return c.json(await editConcept(kb, { ...rest, text: raw, actor }));
  });
  return app;
}

function changePage(kb: KnowledgeBase, id: string): ChangePage {
  const { edits, ...header } = kb.change(id);
  const isAsLeft = (path: string, after: Uint8Array | null): boolean => {
    try {
      return sameBytes(kb.readFile(path), after);
    } catch {
      return false;
    }
  };
  return {
    ...toEntry(header, kb.history({ limit: UNDO_HORIZON })),
    edits: edits.map(({ path, before, after }) => ({
      path,
      before: before && readText(before),
      after: after && readText(after),
    })),
    movedOn: edits.filter(({ path, after }) => !isAsLeft(path, after)).map(({ path }) => path),
  };
}

/** `newest` is history, newest first. An undo that was itself undone does not count. */
function toEntry(header: ChangeHeader, newest: ChangeHeader[]): HistoryEntry {
  const undoOf = (id: string): string | undefined =>
    newest.find((other) => other.undoes === id && !undoOf(other.id))?.id;
  return {
    ...header,
    files: header.files.slice(0, LISTED_FILES),
    fileCount: header.files.length,
    undoneBy: undoOf(header.id),
  };
}
