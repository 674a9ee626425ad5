import { UserError } from "@librarian/base/errors";
import { type Fields, findBlock, instant, listOf, patchFrontmatter, readFrontmatter } from "@librarian/okf";
import { HASH_KEY } from "../sources.ts";

/** Sets `generated`. A plain Markdown file stays plain, so that a vault is not converted by being used. */
export function stampGenerated(text: string, actor: string, now: Date): string {
  if (!findBlock(text)) return text;
  const reviews = listOf(fieldOf(readFrontmatter(text).fields, "verified"));
  // A review in this very second came before this change, and must not seem to cover it.
  const tied = reviews.some((review) => instant(now) === String((review as Fields | null)?.at).replace(/\.\d+/, ""));
  return patchFrontmatter(text, { generated: { by: actor, at: instant(new Date(now.getTime() + (tied ? 1000 : 0))) } });
}

/** Records a hash in each `sources` entry that has none, where `hashOf` knows its resource. */
export function stampSources(text: string, hashOf: (resource: string) => string | undefined): string {
  let stamped = false;
  const sources = listOf(readFrontmatter(text).fields.sources).map((source) => {
    const entry = (typeof source === "string" ? { resource: source } : source) as Fields | null;
    const hash = typeof entry?.resource === "string" && !entry[HASH_KEY] ? hashOf(entry.resource) : undefined;
    stamped ||= hash !== undefined;
    return hash ? { ...entry, [HASH_KEY]: hash } : source;
  });
  return stamped ? patchFrontmatter(text, { sources }) : text;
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
