import type { ConceptHit, KnowledgeBase } from "@librarian/bundle";
import { oneLine } from "@librarian/okf/page";
import { UserError } from "@librarian/okf/problem";
import { snippet } from "@librarian/search";
import { type BookText, pageOfHeading, parseBookText, passageText } from "./book-text.ts";
import { shelfName, shelfTag } from "./card.ts";
import { DEFAULT_HITS, MAX_HITS } from "./limits.ts";
import { chapterAt } from "./outline.ts";
import { BOOK_TYPE } from "./presence.ts";
import { onShelf, pickBook, type Stock } from "./stock.ts";
import type { BookHit, BookQuery, BookResults } from "./types.ts";

/** All passages of a result share this many characters, so that 40 hits still fit one answer. */
const RESULT_CHARS = 16_000;
const PASSAGE_CHARS = 1000;
/** A book's outline and its pages without text are indexed too, but are not hits. So many more are asked for. */
const SPARE_HITS = 20;

/** The pages that bear on a query, best first, one passage a page. */
export async function searchBooks(bundle: KnowledgeBase, stock: Stock, request: BookQuery): Promise<BookResults> {
  const { query, bookId, limit = DEFAULT_HITS } = request;
  if (!query.trim()) throw new UserError("The query is empty. Give the words to look for.");
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_HITS)
    throw new UserError(`limit must be from 1 to ${MAX_HITS}.`);
  const books = await stock.all();
  const shelf = shelfName(request.shelf ?? "");
  if (shelf) onShelf(books, shelf);
  const filter = { tags: shelf ? [shelfTag(shelf)] : [], folder: bookId ? pickBook(books, bookId).path : undefined };

  const search = async (within: Partial<typeof filter>) => {
    const everyPage = {
      text: query,
      type: BOOK_TYPE,
      limit: limit + SPARE_HITS,
      perDocument: Number.POSITIVE_INFINITY,
    };
    const { hits, meaning } = await bundle.search({ ...everyPage, ...within });
    return {
      found: hits.filter((hit) => pageOfHeading(hit.heading) && passageText(hit.passage)).slice(0, limit),
      meaning,
    };
  };
  const { found, meaning } = await search(filter);
  const elsewhere = found.length === 0 && Boolean(shelf || bookId) && (await search({})).found.length > 0;

  const texts = new Map<string, BookText>();
  const size = Math.min(PASSAGE_CHARS, Math.floor(RESULT_CHARS / found.length));
  const describe = ({ path, heading, passage }: ConceptHit): BookHit[] => {
    const book = books.find((candidate) => candidate.path === path);
    if (!book) return [];
    const { outline, pages } = texts.get(path) ?? parseBookText(stock.open(book).body);
    texts.set(path, { outline, pages });
    const page = pages.get(pageOfHeading(heading)?.number ?? 0);
    if (!page) return [];
    const text = passageText(passage);
    const chapter = chapterAt(outline, page, placeOfMatch(page.text, text, query));
    return [{ book, page: page.number, label: page.label, chapter, text: snippet(text, query, size) }];
  };
  return { hits: found.flatMap(describe), meaning, elsewhere };
}

/** Where in a page the best-matching line of a passage is. A passage may run from one section into the next. */
function placeOfMatch(page: string, passage: string, query: string): number {
  const best = snippet(passage, query, 120).replace(/^…|…$/g, "");
  const at = oneLine(passage).indexOf(best) + best.length / 2;
  return Math.max(page.indexOf(passage), 0) + Math.round((at * passage.length) / oneLine(passage).length);
}
