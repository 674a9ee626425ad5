import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "@librarian/bundle";
import { fromExport, readExportJson } from "@librarian/bundle/transfer";
import type { Dreams } from "@librarian/memory/dreams";
import { Hono } from "hono";
import { z } from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import { TemporaryFile } from "../temporary-file.ts";
import { outcomeResponse } from "./responses.ts";
import { importUpload } from "./upload.ts";

// Any strategy other than "replace" means "merge", which deletes nothing.
const strategy = z.enum(["merge", "replace"]).catch("merge");
const upload = z.object({
  name: z
    .string("give the file's name")
    .regex(/^[^./\0][^/\0]{0,200}$/, "give a file's name that has no folder and is not hidden"),
  strategy,
});
const guidedRequest = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("add"), content: z.string(), suggestedPath: z.string().optional() }),
  z.object({ mode: z.literal("update"), instruction: z.string() }),
  z.object({ mode: z.literal("maintain"), focus: z.string().optional() }),
  z.object({ mode: z.literal("import"), bundle: z.unknown(), strategy }),
]);

/** The routes that make proposals, and that follow or steer the dreams. */
export function draftingRoutes(kb: KnowledgeBase, dreams: Dreams): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/dreams/status", (c) => c.json(dreams.status()));
  app.get("/dreams/signals", async (c) => c.json(await dreams.preview()));
  app.get("/dreams/silenced", async (c) => c.json(await dreams.silenced()));
  app.post("/dreams/propose", async (c) => outcomeResponse(c, kb, await dreams.dream("manual")));
  app.post("/dreams/guided", async (c) => {
    using file = new TemporaryFile();
    await file.receive(c.req.raw);
    const asked = checked(readJsonBody(file), guidedRequest);
    if (asked.mode !== "import") return outcomeResponse(c, kb, await dreams.guide(asked));
    return outcomeResponse(c, kb, await dreams.import(fromExport(asked.bundle), asked.strategy));
  });
  app.post("/dreams/import", async (c) => {
    const query = checked(c.req.query(), upload);
    using file = new TemporaryFile();
    await file.receive(c.req.raw);
    return outcomeResponse(c, kb, await importUpload({ kb, dreams }, file, query));
  });
  app.post("/dreams/cancel", (c) => c.json({ cancelled: dreams.cancel() }));
  app.post("/dreams/raise", async (c) => {
    await dreams.raiseAgain((await jsonBody(c, z.object({ key: z.string() }))).key);
    return c.json(await dreams.silenced());
  });
  return app;
}

function readJsonBody(file: TemporaryFile): unknown {
  try {
    return readExportJson(file.descriptor);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UserError(`The request's body is not JSON (${error.message}). Send one JSON object.`);
  }
}
