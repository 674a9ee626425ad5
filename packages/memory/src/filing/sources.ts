import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { HASH_KEY, normalizePath } from "@librarian/bundle";
import { quoteFragment } from "@librarian/bundle/read-only";
import { type CombinedNotes, fromRepoPath, isRepoPath, toRepoPath } from "@librarian/bundle/team";
import { type Fields, withoutPosition } from "@librarian/okf";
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

/** A source followed by the text that a fact rests on: `src/retry.ts "MAX_RETRIES = 5"`. */
const QUOTED = /^(.+?):?\s+["“](.+)["”]$/s;

/**
 * A `sources` entry, and a warning if it is not followed as asked. A concept, one of its headings, a local file or a
 * quoted text in one of them gets the hash of what it holds now.
 */
export function citeSource(
  notes: CombinedNotes,
  given: string,
  folders: SourceFolders = {},
): { entry: Fields; warning?: string } {
  const whole = followed(notes, given, folders);
  if (whole) return { entry: whole };
  const [, source = "", quote = ""] = QUOTED.exec(given) ?? [];
  const entry = quote ? followed(notes, source, folders) : undefined;
  if (!entry) {
    return { entry: { resource: given }, warning: /^https?:/.test(given) ? undefined : unfollowed(given, folders) };
  }
  const resource = String(entry.resource).replace(/#.*/s, "") + quoteFragment(quote);
  const hash = notes.personal.sources.hash(resource, "/", notes.checkout);
  if (hash) return { entry: { ...entry, resource, [HASH_KEY]: hash } };
  return {
    entry,
    warning: `${source} does not hold the quoted text, so any change to it will mark the note as stale.`,
  };
}

function followed(
  { personal: kb, checkout }: CombinedNotes,
  source: string,
  folders: SourceFolders,
): Fields | undefined {
  const [, path = "", heading = ""] = /^(.*?\.md)(#.+)?$/is.exec(source) ?? [];
  const concept = path && !kb.team && conceptAt(kb, path) && normalizePath(path) + heading;
  const file = citableFile(source, folders);
  const inCheckout = checkout ? repoResources(source, checkout.root, folders) : [];
  for (const resource of [concept, ...inCheckout, file && pathToFileURL(file).href]) {
    const hash = resource && kb.sources.hash(resource, "/", checkout);
    if (!hash) continue;
    // A personal note is read in many repositories, so it says which one it means.
    const project = isRepoPath(resource) && !kb.team ? { project: checkout?.project } : {};
    return { resource, ...project, [HASH_KEY]: hash };
  }
  return undefined;
}

/** The `repo:` resources that a source may mean: as a path from where the caller works, or from the checkout's root. */
function repoResources(source: string, root: string, folders: SourceFolders): string[] {
  const path = withoutPosition(source);
  const readings = isRepoPath(path) ? [root + fromRepoPath(path)] : [path, `${root}/${path}`];
  return readings.flatMap((reading) => {
    const file = citableFile(reading, folders);
    if (!file || !existsSync(file)) return [];
    const real = join(realpathSync(dirname(file)), basename(file));
    return isInside(real, root) ? toRepoPath(real.slice(root.length)) + source.slice(path.length) : [];
  });
}

/** The same whether a file is missing or may not be looked at. */
function unfollowed(resource: string, { anywhere }: SourceFolders): string {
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
