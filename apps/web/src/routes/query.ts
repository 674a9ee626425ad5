import { z } from "zod";

export const path = z.string("give a path such as /decisions/database.md").min(1, "give a path");

/** A query's `limit`, with its default and its ceiling. */
export function limit(usual: number, most: number): z.ZodType<number> {
  return z.coerce.number().int().min(1).max(most).default(usual);
}
