import type { Library } from "@librarian/books";
import { MAX_HITS } from "@librarian/books/limits";
import { Hono } from "hono";
import { z } from "zod";
import { checked, jsonBody } from "../body.ts";
import type { WebEnv } from "../guards.ts";
import { limit } from "./query.ts";

export type { Added, Book, BookResults, Contents, PlacedPage } from "@librarian/books";

const book = z.object({ id: z.string("give a book's id") });
const page = book.extend({ page: z.coerce.number().default(1) });
const search = z.object({
  q: z.string(),
  id: z.string().optional(),
  shelf: z.string().optional(),
  limit: limit(20, MAX_HITS),
});
const addition = z.object({ path: z.string(), shelf: z.string().optional() });

/** The routes behind the Books view. Adding and removing need a signed-in person, like every POST. */
export function bookRoutes(open: () => Promise<Library>): Hono<WebEnv> {
  const app = new Hono<WebEnv>().basePath("/api/books");
  app.get("/", async (c) => {
    const library = await open();
    return c.json(await library.list());
  });

  app.get("/contents", async (c) => {
    const { id } = checked(c.req.query(), book);
    const library = await open();
    return c.json(await library.contents(id));
  });

  app.get("/page", async (c) => {
    const { id, page: number } = checked(c.req.query(), page);
    const library = await open();
    // Only a signed-in person moves the bookmark.
    const { pages } = await library.read(id, number, number, { bookmark: c.var.signedIn });
    return c.json(pages[0]);
  });

  app.get("/search", async (c) => {
    const { q: query, id: bookId, ...rest } = checked(c.req.query(), search);
    const library = await open();
    return c.json(await library.search({ query, bookId, ...rest }));
  });

  app.post("/add", async (c) => {
    const { path, shelf } = await jsonBody(c, addition);
    const library = await open();
    return c.json(await library.add(path, { shelf, signal: c.req.raw.signal }));
  });

  app.post("/remove", async (c) => {
    const { id } = await jsonBody(c, book);
    const library = await open();
    return c.json(await library.remove(id));
  });
  return app;
}
