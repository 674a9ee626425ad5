import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { UserError } from "@librarian/base/errors";
import { type KnowledgeBase, locate } from "@librarian/bundle";
import glob from "fast-glob";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { checked } from "../../body.ts";
import type { WebEnv } from "../../guards.ts";
import { path } from "../query.ts";
import { IMAGE, isAttachment } from "./attachment-kinds.ts";

const attachmentQuery = z.object({ path, from: z.string().default("/") });

/** The walks that are under way, by root. A note asks for all its pictures at once, and they share one. */
const walks = new Map<string, Promise<string[]>>();

/** The routes for the pictures and other files that notes show. */
export function attachmentRoutes(kb: KnowledgeBase): Hono<WebEnv> {
  const serve = (kind: string, allows: (path: string) => boolean) => async (c: Context) => {
    const query = checked(c.req.query(), attachmentQuery);
    if (!allows(query.path)) throw new UserError(`${query.path} is not an ${kind}.`);
    const file = await findAttachment(kb.root, query.path, query.from);
    if (!file) throw new UserError(`There is no ${kind} ${query.path} in the bundle.`, "not-found");
    // As plain bytes, because an SVG that a browser opened from here could run a script.
    return c.body(file.stream(), 200, { "Content-Type": "application/octet-stream" });
  };
  const isImage = (name: string): boolean => IMAGE.test(name);
  return new Hono<WebEnv>()
    .basePath("/api")
    .get("/image", serve("image", isImage))
    .get("/attachment", serve("attachment", isAttachment));
}

/** Whether Obsidian shows a single line break as one here: in a vault it does, unless "Strict line breaks" is on. */
export async function keepsLineBreaks(folder: string): Promise<boolean> {
  const settings = join(folder, ".obsidian");
  if (!existsSync(settings)) return folder !== dirname(folder) && keepsLineBreaks(dirname(folder));
  const app = await Bun.file(join(settings, "app.json"))
    .json()
    .catch(() => undefined);
  return app?.strictLineBreaks !== true;
}

/** The file that the note `from` means: beside it, from the root, or else the nearest whose path ends so. */
async function findAttachment(root: string, target: string, from: string): Promise<Bun.BunFile | undefined> {
  const fileAt = (place: string): Bun.BunFile => Bun.file(root + locate(root, place));
  const folder = posix.resolve("/", posix.dirname(from));
  for (const start of [folder, "/"]) {
    const file = fileAt(posix.resolve(start, target));
    if (await file.exists()) return file;
  }
  const fold = (name: string): string => name.normalize("NFC").toLowerCase();
  const ending = fold(posix.join("/", target));
  const namesakes = (await attachmentsIn(root)).filter((other) => fold(other).endsWith(ending));
  namesakes.sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const nearest = namesakes.find((other) => other.startsWith(`${folder}/`)) ?? namesakes[0];
  const file = nearest ? fileAt(nearest) : undefined;
  return (await file?.exists()) ? file : undefined;
}

function attachmentsIn(root: string): Promise<string[]> {
  const options = { cwd: root, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
  const walk =
    walks.get(root) ??
    glob("**", { ...options, ignore: ["**/node_modules/**", "**/.*/**"] })
      .then((files) => files.filter(isAttachment).map((file) => `/${file}`))
      .finally(() => walks.delete(root));
  walks.set(root, walk);
  return walk;
}
