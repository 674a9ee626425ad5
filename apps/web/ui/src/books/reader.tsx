import { plural } from "@librarian/base/text";
import { ChevronLeft, ChevronRight, ImageOff, Trash2 } from "lucide-preact";
import type { Book, Contents, PlacedPage } from "../../../src/routes/books.ts";
import {
  Box,
  Button,
  Confirm,
  count,
  Empty,
  Loaded,
  navigate,
  Page,
  post,
  SearchBox,
  toast,
  useApi,
  useParams,
  useSession,
  withQuery,
} from "../kit/index.ts";
import { bookHref, Hits } from "./hits.tsx";
import { Outline } from "./outline.tsx";
import { PageText } from "./page-text.tsx";

/** One book: a page beside the outline, or the pages that match a search within it. */
export function Reader({ id }: { id: string }) {
  const [{ q = "", page, mark = "" }, set] = useParams();
  const query = useApi<Contents>(withQuery("/api/books/contents", { id }));
  const { signedIn } = useSession();
  const number = Math.max(Math.trunc(Number(page)) || 1, 1);
  const { book, blank = [] } = query.data ?? {};
  const facts = book && [
    book.file,
    plural(book.pages, "page"),
    blank.length > 0 && `${count(blank.length)} without text`,
    book.shelf && `shelf ${book.shelf}`,
  ];
  return (
    <Page
      wide
      title={book?.title ?? id}
      crumbs={[{ title: "Books", href: "/books" }]}
      lead={facts?.filter(Boolean).join(" · ")}
      actions={book && signedIn && <RemoveBook book={book} />}
    >
      <Loaded query={query}>
        {({ book, outline }) => (
          <>
            <search class="row">
              <SearchBox label="Search this book" value={q} onChange={(value) => set({ q: value })} />
            </search>
            {q.trim() ? (
              <Hits q={q} id={id} />
            ) : (
              <div class="book-reader">
                <BookPage book={book} number={number} mark={mark} />
                {outline.length > 0 && <Outline id={id} outline={outline} page={number} />}
              </div>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function BookPage({ book, number, mark }: { book: Book; number: number; mark: string }) {
  const query = useApi<PlacedPage>(withQuery("/api/books/page", { id: book.id, page: number }), { keep: true });
  const turnTo = (page: number): void => {
    if (page >= 1 && page <= book.pages) navigate(bookHref(book.id, Math.trunc(page), mark));
  };
  const label = query.data?.number === number ? query.data.label : undefined;
  return (
    <Box
      title={`Page ${number}${label ? ` (printed ${label})` : ""}`}
      actions={
        <>
          <Button
            small
            icon={ChevronLeft}
            label="Previous page"
            disabled={number <= 1}
            onClick={() => turnTo(number - 1)}
          />
          <label class="row tight fine book-goto">
            <input
              type="number"
              aria-label="Go to page"
              min={1}
              max={book.pages}
              key={number}
              defaultValue={number}
              onChange={(event) => turnTo(event.currentTarget.valueAsNumber)}
            />
            of {count(book.pages)}
          </label>
          <Button
            small
            icon={ChevronRight}
            label="Next page"
            disabled={number >= book.pages}
            onClick={() => turnTo(number + 1)}
          />
        </>
      }
    >
      <Loaded query={query}>
        {({ text, chapter }) => (
          <>
            {chapter && <p class="fine book-chapter">{chapter}</p>}
            {text ? (
              <PageText text={text} mark={mark} isCurrent={!query.loading} />
            ) : (
              <Empty icon={ImageOff} title="This page has no text">
                <p>It is blank or only an image, so search cannot see it.</p>
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Box>
  );
}

function RemoveBook({ book }: { book: Book }) {
  const remove = async (): Promise<void> => {
    const { warnings } = await post<{ warnings: string[] }>("/api/books/remove", { id: book.id });
    toast(`Removed ${book.title}.`, warnings);
    navigate("/books");
  };
  return (
    <Confirm
      title="Remove this book?"
      confirm="Remove"
      tone="danger"
      button={{ icon: Trash2, small: true }}
      onConfirm={remove}
    >
      <p>Its text leaves the bundle and search. The PDF is not touched, and you can undo this in History.</p>
    </Confirm>
  );
}
