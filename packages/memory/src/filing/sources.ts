import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { clip } from "@librarian/base/text";
import { HASH_KEY, type KnowledgeBase, normalizePath } from "@librarian/bundle";
import type { Fields } from "@librarian/okf";
import { conceptAt } from "../query/citations.ts";

/** Where a source's relative path starts, and the folder that `~` means. */
export interface SourceFolders {
  cwd?: string;
  home?: string;
}

/** A `sources` entry. A concept, one of its headings, or a local file gets the hash of what it holds now. */
export function sourceEntry(kb: KnowledgeBase, source: string, { cwd, home }: SourceFolders = {}): Fields {
  const [, path = "", heading = ""] = /^(.*?\.md)(#.+)?$/is.exec(source) ?? [];
  const local = home ? source.replace(/^~(?=\/)/, () => home) : source;
  const candidates = [
    path && conceptAt(kb, path) && normalizePath(path) + heading,
    source.startsWith("file:") && source,
    (cwd || local.startsWith("/")) && pathToFileURL(resolve(cwd ?? "/", local)).href,
  ];
  for (const resource of candidates) {
    const hash = resource && kb.sources.hash(resource);
    if (hash) return { resource, [HASH_KEY]: hash };
  }
  return { resource: clip(source, 2000) };
}
