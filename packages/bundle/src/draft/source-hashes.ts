import { type Fields, listOf, patchFrontmatter, readFrontmatter } from "@librarian/okf";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isInbox } from "../paths.ts";
import { conceptResource, HASH_KEY, hashOfPart } from "../sources.ts";
import { isRepoPath } from "../team/repo-paths.ts";
import type { Checkout } from "../types.ts";
import type { Overlay } from "./overlay.ts";

/**
 * The hash to record for a resource that the concept at `from` cites, or undefined to record none. `given` is the hash
 * that the entry has already.
 */
export type SourceHasher = (resource: string, from: string, given: unknown) => unknown;

/**
 * Hashes sources as they will be once a draft is committed. A draft cannot bring in a local file: one is hashed only if
 * the bundle cites it already, and a hash that the bundle does not hold is not believed. Otherwise a worker or an agent
 * could test guesses about any file on the machine, by seeing whether the concept turns stale.
 */
export async function sourceHasher(kb: KnowledgeBase, overlay: Overlay, checkout?: Checkout): Promise<SourceHasher> {
  const citations = await kb.withIndex((index) => index.citations());
  const cited = Map.groupBy(citations, ({ resource }) => resource);
  return (resource, from, given) => {
    if (resource.startsWith("file:") || isRepoPath(resource)) {
      const known = cited.get(resource);
      // A team's note may cite any file of its checkout, as an agent may.
      if (!known) return kb.team && (given ?? kb.sources.hash(resource));
      if (known.some(({ hash }) => hash === given)) return given;
      // With no checkout at hand, a `repo:` source gets the hash in the note that is being filed.
      return kb.sources.hash(resource, from, checkout) ?? known.find(({ path }) => isInbox(path))?.hash;
    }
    if (given) return given;
    const { paths = [], heading } = conceptResource(resource, from) ?? {};
    if (paths.some((path) => path === from || isInbox(path))) return undefined;
    const draftedPath = paths.find((path) => overlay.has(path));
    if (!draftedPath) return kb.sources.hash(resource, from);
    const drafted = overlay.get(draftedPath);
    return drafted ? hashOfPart(drafted, heading) : undefined;
  };
}

/** The text of the concept at `path`, with each `sources` entry holding the hash that `hashOf` gives it. */
export function addSourceHashes(text: string, path: string, hashOf: SourceHasher): string {
  let changed = false;
  const sources = listOf(readFrontmatter(text).fields.sources).map((source) => {
    const entry = (typeof source === "string" ? { resource: source } : source) as Fields | null;
    if (typeof entry?.resource !== "string") return source;
    const { [HASH_KEY]: given, ...rest } = entry;
    const hash = hashOf(entry.resource, path, given);
    if (hash === given) return source;
    changed = true;
    return hash ? { ...rest, [HASH_KEY]: hash } : rest;
  });
  return changed ? patchFrontmatter(text, { sources }) : text;
}
