import { statSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { type Concept, isReserved, type KnowledgeBase, locate, toConcept } from "@librarian/bundle";
import { followNotes } from "@librarian/memory";
import { noteUsage } from "@librarian/memory/recall";
import { type Fields, linkedPath, listOf } from "@librarian/okf";
import type { ConceptPage, Source } from "../api-types.ts";
import { toSummary } from "./tree.ts";

/** A concept with all that its page shows. */
export async function conceptPage(kb: KnowledgeBase, path: string): Promise<ConceptPage> {
  const concept = isReserved(`/${path}`) ? reservedFile(kb, path) : kb.read(path);
  if (!concept) throw new UserError(`There is no concept at ${path}. It may have been moved or deleted.`, "not-found");
  const { bytes: _, bodyStart: __, text: raw, ...shown } = concept;
  const stale = kb.staleness(concept);
  followNotes(kb);
  const [{ given = 0, read = 0 } = {}] = noteUsage(kb.stateRoot, concept.path);
  return kb.withIndex((index) => {
    const links = index.links(concept.path);
    const linking = new Set(links.filter(({ from }) => from !== concept.path).map(({ from }) => from));
    return {
      ...shown,
      raw,
      stale,
      usage: { given, read },
      links: links.filter(({ from }) => from === concept.path),
      backlinks: [...linking].flatMap((from) => index.entry(from) ?? []).map(toSummary),
      sources: sourcesOf(concept, stale, (candidate) => index.entry(candidate) !== undefined),
    };
  });
}

/** An `index.md` or a `log.md` in the shape of a concept, since a hit or a link can lead to one. */
function reservedFile(kb: KnowledgeBase, input: string): Concept | null {
  const path = locate(kb.root, input);
  const bytes = kb.readFile(path);
  return bytes && { ...toConcept(path, bytes, statSync(kb.root + path).mtime), problems: [] };
}

function sourcesOf({ frontmatter, path: from }: Concept, stale: string[], exists: (path: string) => boolean): Source[] {
  return listOf(frontmatter.sources).flatMap((entry) => {
    const fields = (typeof entry === "object" ? (entry ?? {}) : { resource: entry }) as Fields;
    const text = (key: string): string | undefined =>
      fields[key] === undefined || typeof fields[key] === "object" ? undefined : String(fields[key]);
    const resource = text("resource") ?? text("title") ?? text("id");
    if (!resource) return [];
    const file = resource.replace(/(?<=\.md)#.*/is, "");
    return {
      resource,
      id: text("id"),
      title: text("title"),
      path: [linkedPath(file, from), linkedPath(file, "/")].find(exists),
      changed: stale.some((reason) => reason.startsWith(`its source ${resource} `)),
    };
  });
}
