import { READ_ONLY } from "@librarian/base/mcp/tool";
import { pageWithHint } from "@librarian/base/paging";
import { plural } from "@librarian/base/text";
import type { Library } from "@librarian/books";
import { MAX_HITS } from "@librarian/books/limits";
import type { Memory } from "@librarian/memory";
import * as z from "zod";
import { type Call, type Toolset, tool } from "./toolset.ts";

export interface BooksOptions {
  open(): Promise<Library>;
  /** Where an add goes on when it outlasts its call. */
  jobs(): Promise<Memory["jobs"]>;
  hasBooks(): boolean;
}

const ADD = "librarian_add_book";
const INSTRUCTIONS = "The user's PDFs are searched with librarian_search_library. Cite the book and the page.";
/** A reading's pages with their headings fit this, unless one page alone is larger. */
const READING_CHARS = 38_000;
const PROGRESS_STEPS = 50;

const shelf = z.string().optional();
const offset = z.int().min(0).optional();

/** The five book tools. None removes a book: that is for a person to decide. */
export function booksToolset({ open, jobs, hasBooks }: BooksOptions): Toolset {
  const loadPackage = (): Promise<typeof import("@librarian/books")> => import("@librarian/books");
  /** Runs a read, which has to wait only while a very large bundle is first indexed. */
  const reading = async <T>(call: Call, read: (library: Library) => Promise<T>): Promise<T> =>
    (await import("@librarian/memory")).waitForIndex(read(await open()), call);
  /** How far each add under way has come. */
  const stages = new Map<string, string>();

  const tools = [
    tool({
      name: "librarian_list_books",
      description: "List the library's books with their book_id, pages and shelf.",
      input: { shelf, offset },
      annotations: READ_ONLY,
      async run(args, call) {
        const { listText, searchModeText } = await loadPackage();
        const [found, meaning] = await reading(call, (library) =>
          Promise.all([library.list(args.shelf), library.meaning()]),
        );
        return pageWithHint(`${listText(found)}\n${searchModeText(meaning)}`, args.offset);
      },
    }),
    tool({
      name: "librarian_search_library",
      description:
        "Search the user's PDFs. Gives passages, best first, each as `<book_id> p.<page>` with its chapter and printed page number.",
      input: {
        query: z.string(),
        book_id: z.string().optional(),
        shelf,
        limit: z.int().min(1).max(MAX_HITS).optional(),
      },
      annotations: READ_ONLY,
      async run({ book_id: bookId, ...query }, call) {
        const { resultsText } = await loadPackage();
        const results = await reading(call, (library) => library.search({ ...query, bookId }));
        return resultsText(results);
      },
    }),
    tool({
      name: "librarian_read_pages",
      description:
        "Read a page verbatim, or up to 25 pages through `until`. Pages are positions in the PDF, not printed numbers.",
      input: { book_id: z.string(), page: z.int().min(1), until: z.int().optional(), offset },
      annotations: READ_ONLY,
      async run(args, call) {
        const pages = await reading(call, (library) => library.read(args.book_id, args.page, args.until));
        const { readingText } = await loadPackage();
        return pageWithHint(readingText(pages), args.offset, READING_CHARS);
      },
    }),
    tool({
      name: "librarian_book_contents",
      description: "A book's chapters and their first pages. depth 2 adds sections.",
      input: { book_id: z.string(), depth: z.int().min(1).optional(), offset },
      annotations: READ_ONLY,
      async run(args, call) {
        const contents = await reading(call, (library) => library.contents(args.book_id));
        const { contentsText } = await loadPackage();
        return pageWithHint(contentsText(contents, args.depth), args.offset);
      },
    }),
    tool({
      name: ADD,
      description:
        "Add a PDF on this machine to the library, to search it and quote it by page. The same bytes are added once.",
      input: { path: z.string().describe("Absolute"), shelf: shelf.describe("A name to group books by") },
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
      async run({ path, shelf }, call) {
        const [library, { addedText, searchModeText }] = await Promise.all([open(), loadPackage()]);
        const key = JSON.stringify([ADD, path, shelf]);
        const text = await (await jobs()).join(key, call, "shared", async ({ signal, onProgress }) => {
          const progress = (done: number, total: number): void => {
            const stage = `Read ${done} of ${plural(total, "page")}`;
            stages.set(key, stage);
            if (done === total || done % Math.ceil(total / PROGRESS_STEPS) === 0) onProgress(stage);
          };
          const added = await library.add(path, { shelf, progress, signal }).finally(() => stages.delete(key));
          return `${addedText(added)}\n${searchModeText(await library.meaning())}`;
        });
        return (
          text ??
          `Still adding ${path}. ${stages.get(key) ?? "No page is read yet"}. Call again with the same arguments for the outcome.`
        );
      },
    }),
  ];
  return {
    name: "books",
    tools,
    isListed: (name) => name === ADD || hasBooks(),
    instructions: () => (hasBooks() ? INSTRUCTIONS : undefined),
  };
}
