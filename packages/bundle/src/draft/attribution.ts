import { UserError } from "@librarian/base/errors";
import { type Fields, findBlock, instant, listOf, patchFrontmatter, readFrontmatter } from "@librarian/okf";
import type { Concept } from "../types.ts";

/** Sets `generated`. A file with no frontmatter gets none, so that editing a plain vault does not convert it. */
export function stampGenerated(text: string, actor: string, now: Date): string {
  if (!findBlock(text)) return text;
  const reviews = listOf(fieldOf(readFrontmatter(text).fields, "verified"));
  const reviewTimes = reviews.map((review) => String((review as Fields | null)?.at).replace(/\.\d+/, ""));
  // A review in this same second came before this edit. Stamping a second later keeps it from covering the edit.
  const at = reviewTimes.includes(instant(now)) ? new Date(now.getTime() + 1000) : now;
  return patchFrontmatter(text, { generated: { by: actor, at: instant(at) } });
}

/** The time to record for a review made `now`. It is not before a stamp that `stampGenerated` set ahead of the clock. */
export function reviewTime({ changedAt }: Concept, now: Date): string {
  if (!changedAt) return instant(now);
  const aheadMs = Date.parse(changedAt) - now.getTime();
  return aheadMs > 0 && aheadMs <= 2000 ? changedAt : instant(now);
}

/** Refuses an edit that changes who reviewed a concept or who wrote it. */
export function checkAttribution(before: Fields, after: Fields): void {
  for (const key of ["verified", "generated"]) {
    if (JSON.stringify(fieldOf(before, key)) !== JSON.stringify(fieldOf(after, key))) {
      throw new UserError(`That edit would change \`${key}\`, which only Librarian and people set. Leave it as it is.`);
    }
  }
}

/** The fields without `verified` and `generated`, which a model tends to copy from what it has read. */
export function withoutAttribution(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !/^(?:verified|generated)$/i.test(key)));
}

function fieldOf(fields: Fields, name: string): unknown {
  return Object.entries(fields).findLast(([key]) => key.toLowerCase() === name)?.[1];
}
