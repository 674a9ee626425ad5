import { type Fields, listOf, patchFrontmatter, readFrontmatter } from "@librarian/okf";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isInbox } from "../paths.ts";
import { conceptResource, HASH_KEY, hashOfPart } from "../sources.ts";
import type { Overlay } from "./overlay.ts";

/** The hash to record for a resource that the concept at `from` cites, or undefined to record none. */
export type SourceHasher = (resource: string, from: string) => string | undefined;

/**
 * Hashes sources as they will be once a draft is committed. A local file is hashed only if the bundle cites it
 * already, because a hash would otherwise let a worker learn about any file on the machine.
 */
export async function sourceHasher(kb: KnowledgeBase, overlay: Overlay): Promise<SourceHasher> {
  const citations = await kb.withIndex((index) => index.citations());
  const cited = new Set(citations.map(({ resource }) => resource));
  return (resource, from) => {
    if (resource.startsWith("file:")) return cited.has(resource) ? kb.sources.hash(resource) : undefined;
    const { paths = [], heading } = conceptResource(resource, from) ?? {};
    if (paths.some((path) => path === from || isInbox(path))) return undefined;
    const draftedPath = paths.find((path) => overlay.has(path));
    if (!draftedPath) return kb.sources.hash(resource, from);
    const drafted = overlay.get(draftedPath);
    return drafted ? hashOfPart(drafted, heading) : undefined;
  };
}

/** The text of the concept at `path`, with a hash in each `sources` entry that lacked one and can have one. */
export function addSourceHashes(text: string, path: string, hashOf: SourceHasher): string {
  let added = false;
  const sources = listOf(readFrontmatter(text).fields.sources).map((source) => {
    const entry = (typeof source === "string" ? { resource: source } : source) as Fields | null;
    if (typeof entry?.resource !== "string" || entry[HASH_KEY]) return source;
    const hash = hashOf(entry.resource, path);
    if (!hash) return source;
    added = true;
    return { ...entry, [HASH_KEY]: hash };
  });
  return added ? patchFrontmatter(text, { sources }) : text;
}
