import { posix } from "node:path";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import type { Concept, KnowledgeBase } from "@librarian/bundle";
import { BOOK_FORMAT, describeBook, formatOf } from "./book-fields.ts";
import { BOOK_TYPE, BOOKS_FOLDER } from "./book-files.ts";
import { readBookmarks } from "./bookmarks.ts";
import type { Book } from "./types.ts";

/** The books that a bundle holds. A concept's type makes it a book, wherever a person has moved it. */
export class BookList {
  /** Descriptions by the concept's path and hash, so that a call reads no file that has not changed. */
  private described = new Map<string, Book>();

  constructor(private readonly bundle: KnowledgeBase) {}

  /** All books, the last touched first. */
  async all(): Promise<Book[]> {
    const entries = await this.bundle.find({ type: BOOK_TYPE });
    const nameOf = (path: string): string => posix.basename(path).slice(0, -3);
    const namesakes = Map.groupBy(entries, ({ path }) => nameOf(path));
    const described = new Map<string, Book>();
    for (const entry of entries) {
      const name = nameOf(entry.path);
      const shared = namesakes.get(name)?.length !== 1 && posix.dirname(entry.path) !== BOOKS_FOLDER;
      const id = shared ? entry.path.slice(0, -3) : name;
      const key = `${id}\n${entry.path}\n${entry.hash}`;
      const book = this.described.get(key) ?? describeBook(this.bundle, entry, id);
      if (book) described.set(key, book);
    }
    this.described = described;

    const bookmarks = readBookmarks(this.bundle.root);
    const touched = ({ id, date }: Book): number => Math.max(bookmarks.get(id)?.at ?? 0, Date.parse(date));
    return [...described.values()]
      .sort((a, b) => touched(b) - touched(a))
      .map((book) => ({ ...book, lastPage: bookmarks.get(book.id)?.page }));
  }

  /** A book's concept as it is on disk now. */
  open(book: Book): Concept {
    const concept = this.bundle.read(book.path);
    if (!concept)
      throw new UserError(`The book ${book.id} has just been moved or removed. List the books again.`, "not-found");
    if (formatOf(concept.frontmatter) > BOOK_FORMAT) {
      throw new UserError(`${book.path} was written by a later Librarian. Update this one to read it.`);
    }
    return concept;
  }
}

/** The book with an id. Its path is taken too, since that is how `memory_search` names it. */
export function pickBook(books: Book[], wanted: string): Book {
  const fold = (text: string): string => text.trim().normalize("NFC").toLowerCase();
  const book =
    books.find(({ id }) => id === wanted) ?? books.find(({ id, path }) => [id, path].map(fold).includes(fold(wanted)));
  if (book) return book;
  const known =
    books.length > 0
      ? `Use one of: ${clip(books.map(({ id }) => id).join(", "), 1000)}`
      : "The library is empty: add a PDF first.";
  throw new UserError(`There is no book ${JSON.stringify(clip(wanted, 100))}. ${known}`, "not-found");
}

/** The books on a shelf and on the shelves within it: `work` holds `work/databases`. */
export function onShelf(books: Book[], shelf: string): Book[] {
  const found = books.filter(
    (book) => book.shelf && `${book.shelf}/`.toLowerCase().startsWith(`${shelf.toLowerCase()}/`),
  );
  if (found.length > 0) return found;
  const shelves = [...new Set(books.flatMap((book) => book.shelf ?? []))].sort();
  const known =
    shelves.length > 0 ? `Use one of: ${clip(shelves.join(", "), 1000)}` : "No book has a shelf yet: leave it out.";
  throw new UserError(`There is no shelf ${JSON.stringify(shelf)}. ${known}`, "not-found");
}
