import { posix } from "node:path";
import { editBytes } from "@librarian/base/encoding";
import { namesIn, readBytes, sameBytes } from "@librarian/base/files";
import { clip, oneLine, plural } from "@librarian/base/text";
import {
  addLogEntry,
  emptyIndex,
  findLinks,
  handWritten,
  type IndexEntry,
  linkedPath,
  MAX_CONCEPT_BYTES,
  markdownLink,
  removeIndexEntries,
  setIndexEntries,
} from "@librarian/okf";
import { toConcept } from "../concept.ts";
import { afterMove } from "../draft/relink.ts";
import { nameOf } from "../links.ts";
import { foldersOf, isConceptPath, isHidden, isInbox, locate, statOf } from "../paths.ts";
import type { Change, Concept, Edit, Entry } from "../types.ts";

/** An edit with both sides parsed. */
interface Revision {
  path: string;
  summary?: string;
  movedFrom?: string;
  old: Concept | null;
  now: Concept | null;
}

/** The edits that keep `index.md` files and `log.md` in step with a change. */
export function derivedEdits(root: string, change: Change, date: string): Edit[] {
  const revisions = change.edits
    .filter(({ path }) => isConceptPath(path))
    .map(({ path, summary, movedFrom, before, after }) => ({
      path,
      summary,
      movedFrom,
      old: before && toConcept(path, before),
      now: after && toConcept(path, after),
    }));
  const { edits, displaced } = indexEdits(
    root,
    revisions.filter(({ path }) => !isInbox(path)),
  );
  // History does not hold indexes, so the log is where a person's own wording of an entry survives.
  const kept = [...displaced].map(([path, words]) => `**Update** The index entry of \`${path}\` was: ${words}`);
  const lines = [...logLines(change, revisions), ...kept];
  const log = editOf(root, "/log.md", (text) =>
    lines.reduceRight((result, line) => addLogEntry(result, { date, text: line }), text ?? ""),
  );
  return [...edits, ...(log ? [log] : [])];
}

/** The edits that take concepts that are gone out of the indexes above any of them, with no word in the log. */
export function unlistingEdits(root: string, paths: string[]): Edit[] {
  const revisions = paths.map((path) => ({ path, old: null, now: null }));
  return indexEdits(root, revisions, paths).edits;
}

/** Works from the deepest folder up, since a folder is listed in its parent for as long as it has an index. */
function indexEdits(
  root: string,
  revisions: Revision[],
  banned: string[] = [],
): { edits: Edit[]; displaced: Map<string, string> } {
  const byFolder = Map.groupBy(revisions, ({ path }) => posix.dirname(path));
  const folders = [...new Set(revisions.flatMap(({ path }) => foldersOf(path)))].sort((a, b) => b.length - a.length);
  const deleted = new Set(revisions.flatMap(({ path, now }) => (now ? [] : path)));
  const moves = new Map(
    revisions.flatMap(({ path, movedFrom = "", now }) => (now && deleted.has(movedFrom) ? [[movedFrom, path]] : [])),
  );
  const edits: Edit[] = [];
  const displaced = new Map<string, string>();
  for (const folder of folders) {
    const indexPath = posix.join(folder, "index.md");
    const here = byFolder.get(folder) ?? [];
    const below = edits.filter(({ path, before, after }) => foldersOf(path)[1] === folder && !(before && after));
    if (here.length + below.length + moves.size + banned.length === 0) continue;
    const present = [
      ...here.flatMap(({ old, now }) => (now ? [{ ...conceptEntry(now), rewrite: isRenamed(old, now) }] : [])),
      ...below.filter(({ after }) => after).map(({ path }) => folderEntry(path)),
    ];
    const gone = [...here.filter(({ now }) => !now), ...below.filter(({ after }) => !after)].map(({ path }) => path);
    const edit = editOf(root, indexPath, (text) => {
      if (text === null && present.length === 0) return null;
      const skipped = new Set([...gone, ...present.map(({ path }) => path)]);
      const entries = text === null ? [...entriesOnDisk(root, folder, skipped), ...present] : present;
      const leaving = [
        ...here.flatMap(({ old, now }) => (old && (!now || isRenamed(old, now)) ? conceptEntry(old) : [])),
        ...below.filter(({ after }) => !after).map(({ path }) => folderEntry(path)),
      ];
      const worded = leaving.length > 0 ? handWritten(text ?? "", indexPath, leaving) : new Map<string, string>();
      for (const [path, words] of worded) if (!moves.has(path)) displaced.set(path, words);
      // A person's own entry stays where they put it, and follows its concept like their other links.
      const dropped = [...banned, ...gone.filter((path) => !(worded.has(path) && moves.has(path)))];
      let kept = text ?? emptyIndex(indexPath);
      if (dropped.length > 0) kept = removeIndexEntries(kept, indexPath, dropped);
      for (const [from, to] of moves)
        kept = afterMove(kept, indexPath, { from, to, namesakes: nearby(root, folder, from) });
      const result = setIndexEntries(kept, indexPath, entries);
      return result.trim() ? result : null;
    });
    if (edit) edits.push(edit);
  }
  return { edits, displaced };
}

/** What a link in a folder's index may mean, as far as a move from `from` is concerned. */
function nearby(root: string, folder: string, from: string): (target: string) => string[] {
  const sibling = posix.join(folder, posix.basename(from));
  const known = sibling !== from && statOf(root + sibling) ? [from, sibling] : [from];
  return (target) => (nameOf(target) === nameOf(from) ? known : []);
}

/** The edit, if any, that makes a folder's existing index list its concepts and no concept that is gone. */
export function reconcileIndex(root: string, folder: string, concepts: Entry[]): Edit | undefined {
  const indexPath = posix.join(folder, "index.md");
  const isGone = (path: string): boolean => {
    try {
      return !statOf(root + locate(root, path));
    } catch {
      return false;
    }
  };
  return editOf(root, indexPath, (text) => {
    if (text === null) return null;
    const links = findLinks(text).filter(({ kind, target }) => kind === "markdown" && /\.md$/i.test(target));
    const gone = links.map(({ target }) => linkedPath(target, indexPath)).filter(isGone);
    return setIndexEntries(removeIndexEntries(text, indexPath, gone), indexPath, concepts.map(conceptEntry));
  });
}

function isRenamed(old: Concept | null, now: Concept): boolean {
  return old !== null && (old.title !== now.title || old.description !== now.description);
}

function conceptEntry({ path, title, description, type }: Entry): IndexEntry {
  return { path, title, description, group: clip(type, 80) || "Concepts" };
}

function folderEntry(indexPath: string): IndexEntry {
  return { path: indexPath, title: posix.basename(posix.dirname(indexPath)), description: "", group: "Subdirectories" };
}

/** What a folder's first index lists besides the change itself. */
function entriesOnDisk(root: string, folder: string, skipped: Set<string>): IndexEntry[] {
  const paths = namesIn(root + folder).filter((name) => !isHidden(name));
  return paths.sort().flatMap((name) => {
    const path = posix.join(folder, name);
    const stat = statOf(root + path);
    const index = `${path}/index.md`;
    if (stat?.isDirectory()) return statOf(root + index) && !skipped.has(index) ? [folderEntry(index)] : [];
    if (!stat?.isFile() || !isConceptPath(path) || skipped.has(path) || stat.size > MAX_CONCEPT_BYTES) return [];
    try {
      return [conceptEntry(toConcept(path, readBytes(root + path) ?? new Uint8Array()))];
    } catch {
      return []; // Status names a file that cannot be read.
    }
  });
}

function logLines(change: Change, revisions: Revision[]): string[] {
  const line = (about: Revision[], summary: string): string => {
    const names = about.slice(0, 3).map(mention);
    if (about.length > 3) names.push(`and ${plural(about.length - 3, "other")}`);
    const words = new Set(about.map(verb));
    const word = words.size === 1 ? [...words][0] : "Update";
    return `**${word}** ${names.join(", ")}${names.length ? ": " : ""}${clip(oneLine(summary), 500)}`;
  };
  const own = revisions.flatMap((revision) => (revision.summary ? [line([revision], revision.summary)] : []));
  return own.length > 0 ? own : [line(revisions, change.summary)];
}

function verb({ old, now }: Revision): string {
  if (!old) return "Creation";
  if (!now) return "Deletion";
  return now.status === "deprecated" && old.status !== "deprecated" ? "Deprecation" : "Update";
}

/** What is gone, or soon will be, is named but not linked. */
function mention({ path, now }: Revision): string {
  return now && !isInbox(path) ? markdownLink(clip(now.title, 200), path) : `\`${path}\``;
}

/** An edit of a file's text. A symbolic link is left alone, and so is `Index.md` on a disk that ignores case. */
function editOf(root: string, path: string, edit: (text: string | null) => string | null): Edit | undefined {
  if (statOf(root + path)?.isFile() === false || locate(root, path) !== path) return undefined;
  const before = readBytes(root + path);
  let removed = false;
  const bytes = editBytes(before ?? new Uint8Array(), (text) => {
    const result = edit(before && text);
    removed = result === null;
    return result ?? "";
  });
  const after = removed ? null : bytes;
  return sameBytes(before, after) ? undefined : { path, before, after };
}
