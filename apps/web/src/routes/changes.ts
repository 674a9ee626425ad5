import { readText } from "@librarian/base/encoding";
import {
  type ChangeHeader,
  conceptHistory,
  type KnowledgeBase,
  locateConcept,
  pathsBlockingUndo,
  undo,
  undoneChanges,
} from "@librarian/bundle";
import { Hono } from "hono";
import { z } from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import type { ChangePage, HistoryEntry } from "./api-types.ts";
import { limit, path } from "./query.ts";

const LISTED_FILES = 5;

const changeId = z.object({ id: z.string("give a change's id").min(1) });
const historyQuery = z.object({
  path: path.optional(),
  limit: limit(50, 10_000),
  before: z.string().min(1).optional(),
});

/** History and undo. `actor` is the signed-in person. */
export function changeRoutes(kb: KnowledgeBase, actor: string): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/history", (c) => {
    const { path, limit, before } = checked(c.req.query(), historyQuery);
    const isOlder = ({ id }: ChangeHeader): boolean => !before || id < before;
    const headers = path
      ? [...conceptHistory(kb.stateRoot, locateConcept(kb.root, path)).filter(isOlder).take(limit)]
      : kb.history({ limit, before });
    const undone = undoneChanges(kb.stateRoot);
    return c.json(headers.map((header) => toEntry(header, undone)));
  });
  app.get("/change", (c) => {
    const { id } = checked(c.req.query(), changeId);
    return c.json(changePage(kb, id));
  });
  app.post("/undo", async (c) => {
    const { id } = await jsonBody(c, changeId);
    return c.json(await undo(kb, id, actor));
  });
  return app;
}

function changePage(kb: KnowledgeBase, id: string): ChangePage {
  const { edits, ...header } = kb.change(id);
  return {
    ...toEntry(header, undoneChanges(kb.stateRoot)),
    edits: edits.map(({ path, before, after }) => ({
      path,
      before: before && readText(before),
      after: after && readText(after),
    })),
    movedOn: pathsBlockingUndo(kb, id),
  };
}

function toEntry(header: ChangeHeader, undone: Map<string, string>): HistoryEntry {
  return {
    ...header,
    files: header.files.slice(0, LISTED_FILES),
    fileCount: header.files.length,
    undoneBy: undone.get(header.id),
  };
}
