import { posix } from "node:path";
import { ifEncodable } from "@librarian/base/encoding";
import {
  customEntryTexts,
  emptyIndex,
  findLinks,
  type IndexEntry,
  isTooDeepToList,
  linkedPath,
  removeIndexEntries,
  setIndexEntries,
} from "@librarian/okf";
import { afterMove } from "../draft/relink.ts";
import { linkName } from "../links.ts";
import { foldersOf, isInbox, locate, statOf } from "../paths.ts";
import type { Edit, Entry } from "../types.ts";
import type { ConceptEdit } from "./concept-edits.ts";
import { conceptEntry, entriesOnDisk, folderEntry } from "./index-entries.ts";
import { markdownFiles } from "./markdown-files.ts";
import { textEdit } from "./text-edit.ts";

export interface IndexEdits {
  edits: Edit[];
  /** The entries that a person had worded and that the edits replace or remove, by the path that they list. */
  replacedWording: Map<string, string>;
}

/** What a change does to the entries of one `index.md`. */
interface EntryChanges {
  /** The entries to add, or to keep up to date. */
  listed: (IndexEntry & { rewrite?: boolean })[];
  /** The paths whose entries go. */
  removed: string[];
  /** The entries that go or are rewritten, as Librarian would have worded them before the change. */
  outdated: IndexEntry[];
}

/** The new path of each moved concept, by its old path. */
type Moves = Map<string, string>;

/** The edits that keep `index.md` files in step with edited concepts. Inbox notes are not listed. */
export function indexEdits(root: string, conceptEdits: ConceptEdit[]): IndexEdits {
  const concepts = conceptEdits.filter(({ path }) => !isInbox(path));
  const byFolder = Map.groupBy(concepts, ({ path }) => posix.dirname(path));
  const moves = movesIn(concepts);
  // Any folder's index may link to a concept that moves.
  const files = moves.size > 0 ? markdownFiles(root) : [];
  const indexes = files.filter((path) => path.endsWith("/index.md"));
  const filesByName = Map.groupBy(files, linkName);
  const edits: Edit[] = [];
  const replacedWording = new Map<string, string>();
  for (const folder of foldersDeepestFirst([...concepts.map(({ path }) => path), ...indexes])) {
    const { listed, removed, outdated } = entryChanges(byFolder.get(folder) ?? [], subfolderIndexes(edits, folder));
    if (listed.length + removed.length + moves.size === 0) continue;
    const indexPath = posix.join(folder, "index.md");
    const edit = editIndex(root, indexPath, (text) => {
      if (text === null && listed.length === 0) return null;
      const wording =
        outdated.length > 0 ? customEntryTexts(text ?? "", indexPath, outdated) : new Map<string, string>();
      for (const [path, words] of wording) if (!moves.has(path)) replacedWording.set(path, words);

      // When a concept moves, an entry that a person worded stays where it is, and only its link changes.
      const unlisted = removed.filter((path) => !(wording.has(path) && moves.has(path)));
      let index = text ?? emptyIndex(indexPath);
      if (unlisted.length > 0) index = removeIndexEntries(index, indexPath, unlisted);
      index = followMoves(root, index, indexPath, moves, filesByName);

      // A folder's first index also lists what the folder held already.
      const changed = new Set([...removed, ...listed.map(({ path }) => path)]);
      const existing = text === null ? entriesOnDisk(root, folder, changed) : [];
      index = setIndexEntries(index, indexPath, [...existing, ...listed]);
      return index === text ? text : nullIfBlank(index);
    });
    if (edit) edits.push(edit);
  }
  return { edits, replacedWording };
}

/** The edits that remove the entries for some paths from every `index.md` above any of them. */
export function forgetInIndexes(root: string, paths: string[]): Edit[] {
  const edits: Edit[] = [];
  for (const folder of foldersDeepestFirst(paths)) {
    const indexPath = posix.join(folder, "index.md");
    const emptied = subfolderIndexes(edits, folder).map(({ path }) => path);
    const edit = textEdit(root, indexPath, (text) =>
      text === null ? null : nullIfBlank(removeIndexEntries(text, indexPath, [...paths, ...emptied])),
    );
    if (edit) edits.push(edit);
  }
  return edits;
}

/** The edit, if any, that makes a folder's existing index list its concepts and no concept that is gone. */
export function reconcileIndex(root: string, folder: string, concepts: Entry[]): Edit | undefined {
  const indexPath = posix.join(folder, "index.md");
  return editIndex(root, indexPath, (text) => {
    if (text === null) return null;
    const links = findLinks(text).filter(({ kind, target }) => kind === "markdown" && /\.md$/i.test(target));
    const missing = links.map(({ target }) => linkedPath(target, indexPath)).filter((path) => isMissing(root, path));
    const index = removeIndexEntries(text, indexPath, missing);
    return setIndexEntries(index, indexPath, concepts.map(conceptEntry));
  });
}

/** An index that is too deep, or whose encoding cannot hold the new text, stays as it is. Status says so. */
function editIndex(root: string, path: string, rewrite: (text: string | null) => string | null): Edit | undefined {
  if (isTooDeepToList(path)) return undefined;
  return ifEncodable(() => textEdit(root, path, rewrite));
}

/** The folders above the paths. A folder comes before its parent, which lists it for as long as it has an index. */
function foldersDeepestFirst(paths: string[]): string[] {
  return [...new Set(paths.flatMap(foldersOf))].sort((a, b) => b.length - a.length);
}

/** Those edits of indexes that create or delete the index of a folder directly inside `folder`. */
function subfolderIndexes(edits: Edit[], folder: string): Edit[] {
  return edits.filter(({ path, before, after }) => foldersOf(path)[1] === folder && !(before && after));
}

function entryChanges(concepts: ConceptEdit[], subfolders: Edit[]): EntryChanges {
  const changes: EntryChanges = { listed: [], removed: [], outdated: [] };
  for (const { path, before, after } of concepts) {
    const rewrite = before !== null && after !== null && isReworded(before, after);
    if (after) changes.listed.push({ ...conceptEntry(after), rewrite });
    else changes.removed.push(path);
    if (before && (rewrite || !after)) changes.outdated.push(conceptEntry(before));
  }
  for (const { path, after } of subfolders) {
    if (after) {
      changes.listed.push(folderEntry(path));
    } else {
      changes.removed.push(path);
      changes.outdated.push(folderEntry(path));
    }
  }
  return changes;
}

function isReworded(before: Entry, after: Entry): boolean {
  return before.title !== after.title || before.description !== after.description;
}

function movesIn(concepts: ConceptEdit[]): Moves {
  const deleted = new Set(concepts.filter(({ after }) => !after).map(({ path }) => path));
  const moves: Moves = new Map();
  for (const { path, movedFrom, after } of concepts) {
    if (after && movedFrom && deleted.has(movedFrom)) moves.set(movedFrom, path);
  }
  return moves;
}

/** The text of an index, with its links to moved concepts pointing at their new paths. */
function followMoves(
  root: string,
  text: string,
  indexPath: string,
  moves: Moves,
  files: Map<string, string[]>,
): string {
  const namesakes = (target: string): string[] => files.get(linkName(target)) ?? [];
  let index = text;
  for (const [from, to] of moves) index = afterMove(index, indexPath, { root, from, to, namesakes });
  return index;
}

/** False for a path that leaves the bundle, since nothing is known of it. */
function isMissing(root: string, path: string): boolean {
  try {
    return !statOf(root + locate(root, path));
  } catch {
    return false;
  }
}

/** An index with nothing left in it is deleted. */
function nullIfBlank(text: string): string | null {
  return text.trim() ? text : null;
}
