import { plural } from "@librarian/base/text";
import { BookOpen, Library, Plus } from "lucide-preact";
import type { Added, Book } from "../../../src/routes/books.ts";
import {
  Badge,
  Box,
  Confirm,
  Empty,
  Filter,
  Loaded,
  navigate,
  Page,
  Paged,
  post,
  ReadOnly,
  SearchBox,
  toast,
  useApi,
  useParams,
  useSession,
} from "../kit/index.ts";
import { bookHref, Hits } from "./hits.tsx";

/** The library: its books, and a search through all of them. */
export function Shelves() {
  const [{ q = "", shelf = "" }, set] = useParams();
  const query = useApi<Book[]>("/api/books");
  return (
    <Page
      title="Books"
      lead="PDFs that your agent can search and quote by page."
      actions={useSession().signedIn && <AddBook label="Add a book" />}
    >
      <Loaded query={query}>
        {(books) => {
          if (books.length === 0) return <NoBooks />;
          const shelves = [...new Set(books.flatMap((book) => book.shelf ?? []))].sort();
          const shown = books.filter(
            (book) => !shelf || `${book.shelf}/`.toLowerCase().startsWith(`${shelf.toLowerCase()}/`),
          );
          return (
            <>
              <search class="row">
                <SearchBox label="Search the books" value={q} onChange={(value) => set({ q: value })} />
                {(shelves.length > 0 || shelf) && (
                  <Filter
                    label="Shelf"
                    any="Any shelf"
                    options={shelves}
                    value={shelf}
                    onChange={(value) => set({ shelf: value })}
                  />
                )}
              </search>
              {q.trim() ? <Hits q={q} shelf={shelf} /> : <BookList books={shown} />}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function BookList({ books }: { books: Book[] }) {
  return (
    <Box title={plural(books.length, "book")}>
      <Paged items={books}>
        {(shown) => (
          <ul class="list">
            {shown.map(({ id, title, file, pages, chapters, shelf, lastPage }) => (
              <li key={id}>
                <BookOpen size={16} />
                <a class="hit grow" href={bookHref(id, lastPage)}>
                  <span class="title">{title}</span>
                  <span class="fine">
                    {[
                      file,
                      plural(pages, "page"),
                      chapters > 0 && plural(chapters, "chapter"),
                      lastPage && `last read p. ${lastPage}`,
                    ]
                      .filter(Boolean)
                      .join(" · ")}
                  </span>
                </a>
                {shelf && <Badge>{shelf}</Badge>}
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Box>
  );
}

function NoBooks() {
  const { signedIn } = useSession();
  return (
    <Empty icon={Library} title="No books yet">
      <p>Add a PDF, or ask your agent to.</p>
      {signedIn && <AddBook label="Add your first book" />}
      <ReadOnly to="add a book" />
    </Empty>
  );
}

function AddBook({ label }: { label: string }) {
  const add = async (form: FormData, closed: AbortSignal): Promise<void> => {
    const [path, shelf] = ["path", "shelf"].map((name) => String(form.get(name)).trim() || undefined);
    const { book, outcome, warnings } = await post<Added>("/api/books/add", { path, shelf }, closed);
    const listing = `It is now listed as ${book.file}${book.shelf ? `, on the shelf ${book.shelf}` : ""}.`;
    const opening = outcome === "added" ? `Added ${book.title}.` : `${book.title} was already here.`;
    toast(opening, outcome === "updated" ? [listing, ...warnings] : warnings);
    navigate(bookHref(book.id));
  };
  return (
    <Confirm title="Add a book" confirm="Add" button={{ icon: Plus, tone: "primary", children: label }} onConfirm={add}>
      <label class="field">
        Path of the PDF
        <input name="path" required placeholder="~/Books/manual.pdf" autocomplete="off" spellcheck={false} />
        <span class="fine">On the machine that Librarian runs on. A long book takes some seconds.</span>
      </label>
      <label class="field">
        Shelf (optional)
        <input name="shelf" autocomplete="off" />
      </label>
    </Confirm>
  );
}
