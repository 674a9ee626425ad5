import { plural } from "@librarian/base/text";
import { SearchX } from "lucide-preact";
import type { BookResults } from "../../../src/routes/books.ts";
import { Box, Empty, Loaded, Marked, useApi, withQuery } from "../kit/index.ts";

const LIMIT = 20;

/** The address of a book, or of a page in it with the words to mark. */
export function bookHref(id: string, page?: number, mark?: string): string {
  return withQuery(`/books/${encodeURIComponent(id)}`, { page, mark });
}

/** "p. 14", with the printed number where that differs. */
function pageName(page: number, label: string | undefined): string {
  return `p. ${page}${label ? ` (printed ${label})` : ""}`;
}

/** The pages that match `q`: in one book, on one shelf, or anywhere. */
export function Hits({ q, id, shelf }: { q: string; id?: string; shelf?: string }) {
  const query = useApi<BookResults>(withQuery("/api/books/search", { q, id, shelf, limit: LIMIT }), { keep: true });
  return (
    <Loaded query={query}>
      {({ hits, elsewhere }) =>
        hits.length === 0 ? (
          <Empty icon={SearchX} title="No page matches">
            <p>{elsewhere ? <a href={withQuery("/books", { q })}>Other books do.</a> : "Try other words."}</p>
          </Empty>
        ) : (
          <Box title={`${hits.length === LIMIT ? "The best " : ""}${plural(hits.length, "page")}`}>
            <ul class="list">
              {hits.map(({ book, page, label, chapter, text }) => (
                <li key={`${book.id} ${page}`}>
                  <a class="hit grow" href={bookHref(book.id, page, q)}>
                    <span class="title">
                      {book.title}, {pageName(page, label)}
                    </span>
                    {chapter && <span class="fine truncate">{chapter}</span>}
                    <span class="hit-text book-passage">
                      <Marked text={text} query={q} />
                    </span>
                  </a>
                </li>
              ))}
            </ul>
          </Box>
        )
      }
    </Loaded>
  );
}
