import { readPrivately, writePrivately } from "@librarian/base/private-files";
import { type KnowledgeBase, STATE, stateFolder } from "@librarian/bundle";

/** When a book was last added or read, in epoch milliseconds, and where the last reading ended. */
export interface Bookmark {
  at: number;
  page?: number;
}

const FILE = "/bookmarks.json";

/** The bookmarks by book id. They are kept outside the concepts, because reading changes no file of the user's. */
export function readBookmarks(root: string): Map<string, Bookmark> {
  try {
    const { version, books } = JSON.parse(String(readPrivately(root + STATE + FILE)));
    return new Map(Object.entries<Bookmark>(version === 1 ? books : {}).filter(([, { at }]) => Number.isFinite(at)));
  } catch {
    return new Map();
  }
}

/** Marks a book as the most recently used. With `page`, also records where the reading ended. */
export function setBookmark(bundle: KnowledgeBase, id: string, page?: number): void {
  const marks = readBookmarks(bundle.root);
  const at = [...marks.values()].reduce((latest, mark) => Math.max(latest, mark.at + 1), bundle.now().getTime());
  save(bundle.root, marks.set(id, { at, page: page ?? marks.get(id)?.page }));
}

export function removeBookmark(root: string, id: string): void {
  const marks = readBookmarks(root);
  if (marks.delete(id)) save(root, marks);
}

/** Never throws, so that books can be read in a bundle that is not writable. */
function save(root: string, marks: Map<string, Bookmark>): void {
  try {
    writePrivately(stateFolder(root) + FILE, JSON.stringify({ version: 1, books: Object.fromEntries(marks) }));
  } catch {}
}
