import { type ConceptHit, type KnowledgeBase, originalOf } from "@librarian/bundle";
import { snippet, words } from "@librarian/search";
import { Hono } from "hono";
import { z } from "zod";
import { checked } from "../../body.ts";
import type { WebEnv } from "../../guards.ts";
import type { SearchHit, Validation } from "../api-types.ts";
import { limit, path } from "../query.ts";
import { conceptPage } from "./concept.ts";
import { graphOf } from "./graph.ts";
import { folderPage, pagedTree, toSummary, treeOf } from "./tree.ts";

const search = z.object({
  q: z.string().max(2000).default(""),
  type: z.string().optional(),
  tags: z.array(z.string()).optional(),
  folder: z.string().optional(),
  since: z.string().optional(),
  until: z.string().optional(),
  limit: limit(20, 500),
  /** The last word may be unfinished. */
  typing: z.string().optional(),
});

const allByDefault = limit(Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
const treePage = z.object({ limit: allByDefault, at: z.array(path).max(50).default([]) });
const folderQuery = z.object({
  path: z.string().default("/"),
  offset: z.coerce.number().int().min(0).default(0),
  limit: allByDefault,
});

/** The routes that read the bundle. */
export function browseRoutes(kb: KnowledgeBase): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api");
  app.get("/tree", async (c) => {
    const query = checked({ ...c.req.query(), at: c.req.queries("at") }, treePage);
    return c.json(pagedTree(await treeOf(kb), query.limit, query.at));
  });
  app.get("/folder", async (c) => {
    const query = checked(c.req.query(), folderQuery);
    return c.json(await folderPage(kb, query.path, query.offset, query.limit));
  });
  app.get("/concept", async (c) => {
    const query = checked(c.req.query(), z.object({ path }));
    return c.json(await conceptPage(kb, query.path));
  });
  app.get("/log", (c) => {
    const query = checked(c.req.query(), z.object({ limit: limit(200, 100_000) }));
    return c.json(kb.log(query.limit));
  });
  app.get("/graph", async (c) => c.json(await graphOf(kb)));
  app.get("/types", async (c) => {
    const { types } = await kb.inventory();
    return c.json(Object.keys(types).filter(Boolean).sort());
  });
  app.get("/filters", async (c) => {
    const { types, folders } = await kb.inventory();
    const entries = await kb.find();
    const sorted = (names: string[]): string[] =>
      [...new Set(names)].filter(Boolean).sort((a, b) => a.localeCompare(b));
    const topTwoLevels = (folder: string): string[] =>
      [2, 3].map((depth) => folder.split("/").slice(0, depth).join("/"));
    return c.json({
      types: sorted(Object.keys(types)),
      projects: sorted(entries.map(({ project = "" }) => project)),
      tags: sorted(entries.flatMap(({ tags }) => tags)),
      folders: sorted(Object.keys(folders).flatMap(topTwoLevels)).filter((folder) => folder !== "/"),
    });
  });

  app.get("/validate", async (c) => {
    const { folders: _, types: __, ...inventory } = await kb.inventory();
    const problems = await kb.problems();
    const conformant = problems.every(({ severity }) => severity !== "error");
    const pairs = inventory.conflicts.map((copy) => [copy, originalOf(copy)] as const);
    const originals = await kb.withIndex((index) =>
      Object.fromEntries(pairs.filter(([copy, original]) => original !== copy && index.entry(original))),
    );
    return c.json({ conformant, ...inventory, problems, originals, stale: await kb.stale() } satisfies Validation);
  });

  app.get("/search", async (c) => {
    const tags = c.req.queries("tag")?.filter(Boolean);
    const { q, typing, ...selection } = checked({ ...c.req.query(), tags }, search);
    const unfinished = typing ? /[\p{L}\p{N}]+$/u.exec(q)?.[0] : undefined;
    const completions = unfinished ? await kb.withIndex(({ fullText }) => fullText.complete(unfinished)) : [];
    const text = [q, ...completions].join(" ");
    const { hits } = await kb.search({ text, withReserved: true, ...selection });
    return c.json(hits.map((hit) => toHit(hit, q, text)));
  });
  return app;
}

/** A concept that was asked for by its title is shown from its top, not from the passage that happens to repeat it. */
function toHit(hit: ConceptHit, asked: string, completed: string): SearchHit {
  const inTitle = words(hit.title);
  const byTitle = words(asked).every((word) => inTitle.some((other) => other.startsWith(word)));
  const shown = (byTitle && hit.description) || hit.passage;
  return {
    ...toSummary(hit),
    heading: byTitle ? "" : hit.heading,
    snippet: snippet(shown, completed, 280),
    score: hit.score,
    stale: hit.stale,
  };
}
