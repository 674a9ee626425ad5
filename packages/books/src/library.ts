import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import type { KnowledgeBase } from "@librarian/bundle";
import { shelfName } from "./book-fields.ts";
import { BOOK_TYPE } from "./book-files.ts";
import { BookList, onShelf, pickBook } from "./book-list.ts";
import { parseBookText } from "./book-text.ts";
import { removeBookmark, setBookmark } from "./bookmarks.ts";
import { MAX_READ_CHARS, MAX_READ_PAGES } from "./limits.ts";
import { chapterAt, labelRanges } from "./outline.ts";
import { PdfImporter } from "./pdf-importer.ts";
import { searchBooks } from "./search.ts";
import type {
  Added,
  AddOptions,
  Book,
  BookQuery,
  BookResults,
  Contents,
  LibraryOptions,
  PlacedPage,
  Progress,
  Reading,
  Reread,
} from "./types.ts";

/** The books of one bundle. Only `add` and `reread` need the PDF. */
export class Library {
  private readonly bundle: KnowledgeBase;
  private readonly bookList: BookList;
  private readonly importer: PdfImporter;

  constructor(private readonly options: LibraryOptions) {
    this.bundle = options.bundle;
    this.bookList = new BookList(options.bundle);
    this.importer = new PdfImporter(options, this.bookList);
  }

  /** All books, or those on a shelf, the last touched first. */
  async list(shelf = ""): Promise<Book[]> {
    const books = await this.bookList.all();
    const name = shelfName(shelf);
    return name ? onShelf(books, name) : books;
  }

  search(query: BookQuery): Promise<BookResults> {
    return searchBooks(this.bundle, this.bookList, query);
  }

  /** Whether a search would use meaning as well as words, as things stand. */
  async meaning(): Promise<BookResults["meaning"]> {
    return (await this.bundle.search({ text: "book", type: BOOK_TYPE, limit: 1 })).meaning;
  }

  async contents(bookId: string): Promise<Contents> {
    const book = pickBook(await this.bookList.all(), bookId);
    const { outline, pages } = parseBookText(this.bookList.open(book).body);
    return {
      book,
      outline: outline.map((entry) => ({ ...entry, label: pages.get(entry.page)?.label })),
      labels: labelRanges(pages.values()),
      blank: [...pages.values()].filter((page) => !page.text).map((page) => page.number),
    };
  }

  /** Whole pages from `first`, as many as fit one reading, and always one. `bookmark` notes where the reading ended. */
  async read(bookId: string, first: number, last = first, { bookmark = true } = {}): Promise<Reading> {
    if (![first, last].every(Number.isInteger) || first < 1)
      throw new UserError("Pages are whole numbers from 1. Use the number after `p.` in a hit.");
    if (last < first)
      throw new UserError(`until (${last}) is before page (${first}). It is the last page to read, not a count.`);
    const book = pickBook(await this.bookList.all(), bookId);
    const text = parseBookText(this.bookList.open(book).body);
    const end = [...text.pages.keys()].reduce((most, number) => Math.max(most, number), book.pages);
    if (first > end) {
      const printed = [...text.pages.values()].find((page) => page.label === `${first}`);
      const remedy = printed ? `The page printed ${first} is page ${printed.number}.` : "Ask for an earlier one.";
      throw new UserError(
        `Page ${first} is past the end: ${book.id} has ${plural(end, "page")}. ${remedy}`,
        "not-found",
      );
    }
    const until = Math.min(last, end);
    const pages: PlacedPage[] = [];
    for (let number = first, size = 0; number <= until && pages.length < MAX_READ_PAGES; number++) {
      const page = text.pages.get(number) ?? { number, text: "" };
      size += page.text.length;
      if (size > MAX_READ_CHARS && pages.length > 0) break;
      pages.push({ ...page, chapter: chapterAt(text.outline, page, 0) });
    }
    if (bookmark) setBookmark(this.bundle, book.id, first + pages.length - 1);
    return { book, pages, until };
  }

  /**
   * Adds the PDF at an absolute path, or one under `~`.
   * Bytes that are already a book are not read again: that book takes the name and shelf.
   */
  async add(source: string, options: AddOptions = {}): Promise<Added> {
    const file = source.replace(/^~(?=\/)/, () => this.options.home ?? "~");
    const { path, outcome, warnings } = await this.importer.add(file, options);
    const { book, blank } = await this.contents(path);
    setBookmark(this.bundle, book.id);
    return { book, outcome, blank, warnings };
  }

  /** Reads a book that an earlier version read again from its PDF, and keeps a person's corrections. */
  async reread(bookId: string, { pdf, progress }: { pdf?: string; progress?: Progress } = {}): Promise<Reread> {
    return this.importer.reread(pickBook(await this.bookList.all(), bookId), pdf, progress);
  }

  /** Removes a book's concept, never its PDF. Returns the change, which `undo` takes back. */
  async remove(bookId: string): Promise<{ book: Book; change: string; warnings: string[] }> {
    const book = pickBook(await this.bookList.all(), bookId);
    const edits = [{ path: book.path, before: this.bundle.readFile(book.path), after: null }];
    const { id, warnings } = await this.bundle.commit({
      actor: this.options.actor,
      summary: `Removed the book ${book.title}`,
      edits,
    });
    removeBookmark(this.bundle.root, book.id);
    return { book, change: id, warnings };
  }

  /** Ends any reading of a PDF that is under way. Nothing of that book is stored. */
  close(): void {
    this.importer.close();
  }
}
