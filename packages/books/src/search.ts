import { UserError } from "@librarian/base/errors";
import { forIndex } from "@librarian/base/model-text";
import type { ConceptHit, KnowledgeBase } from "@librarian/bundle";
import { snippet } from "@librarian/search";
import { shelfName, shelfTag } from "./book-fields.ts";
import { BOOK_TYPE } from "./book-files.ts";
import { type BookList, onShelf, pickBook } from "./book-list.ts";
import { type BookText, pageOfHeading, parseBookText, passageText } from "./book-text.ts";
import { DEFAULT_HITS, MAX_HITS, MAX_QUERY_CHARS } from "./limits.ts";
import { chapterAt } from "./outline.ts";
import { placeOfMatch, quotationPattern, textAround } from "./quotation.ts";
import type { Book, BookHit, BookQuery, BookResults, Page } from "./types.ts";

/** All passages of a result share this many characters, so that 40 hits still fit one answer. */
const RESULT_CHARS = 16_000;
const PASSAGE_CHARS = 1000;
/** How many passages are fetched. Among their pages, those that hold the query word for word move to the front. */
const CANDIDATES = 100;

/** A page that the index found, with its best passage. */
interface Candidate {
  book: Book;
  number: number;
  passage: string;
}

/** The pages that match a query, best first, with one passage for each. */
export async function searchBooks(bundle: KnowledgeBase, bookList: BookList, request: BookQuery): Promise<BookResults> {
  const { query, bookId, limit = DEFAULT_HITS } = request;
  checkQuery(query, limit);
  const books = await bookList.all();
  const shelf = shelfName(request.shelf ?? "");
  if (shelf) onShelf(books, shelf);
  const selection = { tags: shelf ? [shelfTag(shelf)] : [], folder: bookId ? pickBook(books, bookId).path : undefined };
  const everyPage = { text: query, type: BOOK_TYPE, limit: CANDIDATES, perDocument: Number.POSITIVE_INFINITY };
  const { hits, meaning } = await bundle.search({ ...everyPage, ...selection });
  const candidates = pagesAmong(hits, books);
  if (candidates.length === 0) {
    if (!shelf && !bookId) return { hits: [], meaning, elsewhere: false };
    const inAllBooks = await bundle.search(everyPage);
    return { hits: [], meaning, elsewhere: pagesAmong(inAllBooks.hits, books).length > 0 };
  }

  const texts = new Map<Book, BookText>();
  const open = ({ book }: Candidate): BookText =>
    texts.getOrInsertComputed(book, () => parseBookText(bookList.open(book).body));
  const pageOf = ({ book, number }: Candidate): Page | undefined => texts.get(book)?.pages.get(number);
  // A sentence may straddle two passages, so the whole page is checked in the books that the top hits open anyway.
  for (const candidate of candidates.slice(0, limit)) open(candidate);
  const quotation = quotationPattern(query);
  const quotes = (candidate: Candidate): boolean =>
    quotation?.test(pageOf(candidate)?.text ?? candidate.passage) ?? false;
  const chosen = [...new Set([...candidates.filter(quotes), ...candidates])].slice(0, limit);

  const size = Math.min(PASSAGE_CHARS, Math.floor(RESULT_CHARS / chosen.length));
  const describe = (candidate: Candidate): BookHit[] => {
    const { outline } = open(candidate);
    const page = pageOf(candidate);
    if (!page) return [];
    const masked = { ...page, text: forIndex(page.text) };
    const quoted = quotation?.exec(masked.text);
    const place = quoted?.index ?? placeOfMatch(masked.text, candidate.passage, query);
    const text = snippet(quoted ? textAround(masked.text, quoted, size) : candidate.passage, query, size);
    return [
      { book: candidate.book, page: page.number, label: page.label, chapter: chapterAt(outline, masked, place), text },
    ];
  };
  return { hits: chosen.flatMap(describe), meaning, elsewhere: false };
}

function checkQuery(query: string, limit: number): void {
  if (!query.trim()) throw new UserError("The query is empty. Give the words to look for.");
  if (query.length > MAX_QUERY_CHARS) {
    throw new UserError(
      `The query is over ${MAX_QUERY_CHARS.toLocaleString("en")} characters. Search for fewer words.`,
    );
  }
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_HITS)
    throw new UserError(`limit must be from 1 to ${MAX_HITS}.`);
}

/** A book's outline and the notice on a page without text are indexed too, but are not hits. */
function pagesAmong(hits: ConceptHit[], books: Book[]): Candidate[] {
  return hits.flatMap((hit) => {
    const book = books.find(({ path }) => path === hit.path);
    const number = pageOfHeading(hit.heading)?.number;
    const passage = passageText(hit.passage);
    return book && number && passage ? [{ book, number, passage }] : [];
  });
}
