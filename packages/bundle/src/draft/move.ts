import { editBytes } from "@librarian/base/encoding";
import { sameBytes } from "@librarian/base/files";
import { keepReviews } from "@librarian/okf";
import { editConcept, toConcept } from "../concept.ts";
import { isInboxNote, isPlaybookOrBook } from "../paths.ts";
import { citationsOf, conceptResource, hashOfPart } from "../sources.ts";
import type { Concept } from "../types.ts";
import { namesakesIn } from "./overlay.ts";
import { afterMove } from "./relink.ts";
import type { Staging } from "./staging.ts";

/** A concept, and the bytes that it must have after a move. */
type Rewrite = { concept: Concept; bytes: Uint8Array };

/** All that moving a concept rewrites: the concept itself, and then those whose links or sources must follow. */
export async function planMove(staging: Staging, moved: Concept, to: string): Promise<Rewrite[]> {
  const { kb, overlay } = staging;
  const move = { root: kb.root, from: moved.path, to, namesakes: await namesakesIn(kb, overlay) };
  const referrers = await kb.withIndex((index) =>
    [moved.path, ...move.namesakes(to)].flatMap((path) => index.links(path).map((link) => link.from)),
  );
  const others = [...new Set([...referrers, ...overlay.keys()])].flatMap((path) => staging.peek(path) ?? []);
  const linking = others.filter((concept) => concept.path !== moved.path && !isInboxNote(concept));
  const rewrites = [moved, ...linking]
    .map((concept) => ({ concept, bytes: editConcept(concept, (text) => afterMove(text, concept.path, move)) }))
    .filter(({ concept, bytes }) => concept === moved || !sameBytes(concept.bytes, bytes));
  const rehashed = await withCurrentHashes(staging, rewrites);
  return rehashed.map(({ concept, bytes }) => ({
    concept,
    bytes: editBytes(bytes, (text) => keepReviews(concept.text, text)),
  }));
}

/** Updates the recorded hashes of sources in which only links changed, so that a move makes no concept look stale. */
async function withCurrentHashes(staging: Staging, rewrites: Rewrite[]): Promise<Rewrite[]> {
  const { kb, overlay } = staging;
  const byPath = new Map(rewrites.map((rewrite) => [rewrite.concept.path, rewrite]));
  const sources = new Map(byPath);
  const sourceOf = (resource: string, from: string): Rewrite | undefined =>
    conceptResource(resource, from)?.paths.flatMap((path) => sources.get(path) ?? [])[0];
  const citing = await kb.withIndex((index) =>
    index.citations().flatMap(({ path, resource }) => (sourceOf(resource, path) ? [path] : [])),
  );
  for (const concept of [...new Set([...citing, ...overlay.keys()])].flatMap((path) => staging.peek(path) ?? [])) {
    if (isInboxNote(concept) || isPlaybookOrBook(concept.types)) continue;
    for (const { resource, hash } of citationsOf(concept.frontmatter)) {
      const source = sourceOf(resource, concept.path);
      const heading = conceptResource(resource, concept.path)?.heading;
      if (!source || hashOfPart(source.concept, heading) !== hash) continue;
      const newHash = hashOfPart(toConcept(source.concept.path, source.bytes), heading) ?? hash;
      if (newHash === hash) continue;
      const { bytes, ...rest } = byPath.get(concept.path) ?? { concept, bytes: concept.bytes };
      byPath.set(concept.path, { ...rest, bytes: editBytes(bytes, (text) => text.replace(hash, newHash)) });
    }
  }
  return [...byPath.values()];
}
