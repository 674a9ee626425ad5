import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { HASH_KEY, type KnowledgeBase, normalizePath } from "@librarian/bundle";
import type { Fields } from "@librarian/okf";
import { projectRoot } from "../project.ts";
import { conceptAt } from "../query/citations.ts";

export interface SourceFolders {
  /** Where a relative path starts. */
  cwd?: string;
  /** The folder that `~` means. */
  home?: string;
  /** A person named the sources, so a file may lie outside the project. */
  anywhere?: boolean;
}

/** A `sources` entry. A concept, one of its headings, or a local file gets the hash of what it holds now. */
export function sourceEntry(kb: KnowledgeBase, source: string, folders: SourceFolders = {}): Fields {
  const [, path = "", heading = ""] = /^(.*?\.md)(#.+)?$/is.exec(source) ?? [];
  const file = citableFile(source, folders);
  const candidates = [path && conceptAt(kb, path) && normalizePath(path) + heading, file && pathToFileURL(file).href];
  for (const resource of candidates) {
    const hash = resource && kb.sources.hash(resource);
    if (hash) return { resource, [HASH_KEY]: hash };
  }
  return { resource: source };
}

/** The warning for a source that got no hash. It is the same whether a file is missing or may not be looked at. */
export function unfollowedWarning(resource: unknown, { anywhere }: SourceFolders = {}): string {
  const file = anywhere ? "file" : "file of this project";
  return `${resource} is no concept or ${file}, or it holds credentials, so changes to it are not followed.`;
}

/**
 * The local file that a source names, if its caller may cite it. A hash gives away a short file, so an agent may cite
 * only what lies inside its project, both as written and with links resolved.
 */
function citableFile(source: string, { cwd, home, anywhere }: SourceFolders): string | undefined {
  if (!cwd) return undefined;
  try {
    const path = home ? source.replace(/^~(?=\/)/, () => home) : source;
    const file = source.startsWith("file:") ? fileURLToPath(source) : resolve(cwd, path);
    if (anywhere) return file;
    const root = projectRoot(cwd, home);
    const realRoot = realpathSync(root);
    const looksInside = isInside(file, root) || isInside(file, realRoot);
    const holdsHome = home !== undefined && isInside(`${realpathSync(home)}/`, realRoot);
    return looksInside && !holdsHome && isInside(realpathSync(file), realRoot) ? file : undefined;
  } catch {
    return undefined;
  }
}

function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder.replace(/\/?$/, "/"));
}
