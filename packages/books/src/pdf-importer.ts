import { basename } from "node:path";
import { editBytes, encode } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { REDACTED } from "@librarian/base/secrets/redact";
import { plural } from "@librarian/base/text";
import { type Commit, isConceptPath } from "@librarian/bundle";
import { instant, patchFrontmatter, printConcept } from "@librarian/okf";
import { changedBookFields, newBookFields, pdfPathOf, shelfName, slugOf, wasReadEarlier } from "./book-fields.ts";
import { BOOKS_FOLDER } from "./book-files.ts";
import type { BookList } from "./book-list.ts";
import { printBookText } from "./book-text.ts";
import { extract } from "./extract.ts";
import type { PdfText } from "./pdf/types.ts";
import { checkAndHashPdf } from "./pdf-files.ts";
import { ADDED, storeReading } from "./reread.ts";
import { pageList } from "./result-text.ts";
import type { Added, AddOptions, Book, LibraryOptions, Reread } from "./types.ts";

/** A PDF that is being added. */
interface PdfToAdd {
  source: string;
  sha256: string;
  shelf?: string;
}

type Stored = Pick<Added, "outcome" | "warnings"> & { path: string };

/** Turns PDFs into concepts. The same bytes become one book, even when several calls or processes add them at once. */
export class PdfImporter {
  private readonly closing = new AbortController();
  /** PDFs are read one at a time, so that twenty at once do not take every core. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly options: LibraryOptions,
    private readonly bookList: BookList,
  ) {}

  async add(source: string, { shelf, progress, signal: cancel }: AddOptions): Promise<Stored> {
    const signal = AbortSignal.any([this.closing.signal, ...(cancel ? [cancel] : [])]);
    const pdf = { source, shelf: shelf && shelfName(shelf), sha256: await checkAndHashPdf(source) };
    const { bundle, extractor: command } = this.options;
    return this.inTurn(async () => {
      const known = await this.find(pdf);
      if (known) return bundle.locked((commit) => this.update(commit, known, pdf));
      const text = await extract(source, { command, progress, signal });
      checkHasText(source, text);
      return bundle.locked(async (commit) => {
        const meanwhile = await this.find(pdf);
        return meanwhile ? this.update(commit, meanwhile, pdf) : this.create(commit, text, pdf);
      });
    });
  }

  /** Reads a book's PDF again, from `given` or from where it was added. */
  async reread(book: Book, given: string | undefined, progress: AddOptions["progress"]): Promise<Reread> {
    const { frontmatter } = this.bookList.open(book);
    if (!wasReadEarlier(frontmatter)) return { book, changed: [], kept: [], knowsCorrections: true, warnings: [] };
    const source = given ?? pdfPathOf(frontmatter);
    const remedy = `Name the file with \`librarian books reread ${book.id} --pdf <path>\`.`;
    if (!source) throw new UserError(`${book.file} is no longer where it was added from. ${remedy}`, "not-found");
    if ((await checkAndHashPdf(source)) !== book.sha256) {
      throw new UserError(`${source} is not the PDF that ${book.id} was read from: its bytes differ. ${remedy}`);
    }
    const { bundle, extractor: command } = this.options;
    return this.inTurn(async () => {
      const reading = await extract(source, { command, progress, signal: this.closing.signal });
      return bundle.locked((commit) => storeReading(this.options, commit, book, this.bookList.open(book), reading));
    });
  }

  close(): void {
    this.closing.abort();
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(work);
    this.queue = turn.catch(() => {});
    return turn;
  }

  private async find({ sha256 }: PdfToAdd): Promise<Book | undefined> {
    return (await this.bookList.all()).find((book) => book.sha256 === sha256);
  }

  private async create(commit: Commit, text: PdfText, { source, sha256, shelf }: PdfToAdd): Promise<Stored> {
    const { bundle, actor } = this.options;
    const path = await this.freePath(slugOf(source));
    const fields = {
      ...newBookFields(source, sha256, text, shelf),
      generated: { by: actor, at: instant(bundle.now()) },
    };
    const concept = printConcept(fields, printBookText(text));
    const edits = [{ path, before: null, after: encode(concept) }];
    const { warnings } = await commit({ actor, summary: `${ADDED} ${basename(source)}`, edits });
    if (text.damaged.length > 0) warnings.push(`Too damaged to read: ${pageList(text.damaged)}.`);
    if (text.redacted.length > 0)
      warnings.push(`What looks like a key or a password was redacted, as ${REDACTED}, on ${pageList(text.redacted)}.`);
    return { path, outcome: "added", warnings };
  }

  private async update(commit: Commit, book: Book, { source, shelf }: PdfToAdd): Promise<Stored> {
    const { path, frontmatter, tags, bytes } = this.bookList.open(book);
    const changes = changedBookFields(book, frontmatter, tags, source, shelf);
    if (Object.keys(changes).length === 0) return { path, outcome: "known", warnings: [] };
    const edits = [{ path, before: bytes, after: editBytes(bytes, (text) => patchFrontmatter(text, changes)) }];
    const summary = `${changes.book ? "Renamed" : "Reshelved"} the book ${basename(source)}`;
    const { warnings } = await commit({ actor: this.options.actor, summary, edits });
    return { path, outcome: "updated", warnings };
  }

  /** A path that no file has, with a name that no book has in any folder. */
  private async freePath(slug: string): Promise<string> {
    const ids = new Set((await this.bookList.all()).map(({ id }) => id.toLowerCase()));
    for (let copy = 1; ; copy++) {
      const id = copy === 1 ? slug : `${slug}-${copy}`;
      const path = `${BOOKS_FOLDER}/${id}.md`;
      if (!ids.has(id) && isConceptPath(path) && !this.options.bundle.readFile(path)) return path;
    }
  }
}

function checkHasText(source: string, { pages, damaged }: PdfText): void {
  if (pages.some((page) => page.text)) return;
  if (damaged.length === pages.length) {
    throw new UserError(`${source} is damaged: none of its pages can be read. Download it again.`);
  }
  throw new UserError(
    `${source} has no text on its ${plural(pages.length, "page")}, so it is probably a scan. Run OCR on it, as with \`ocrmypdf in.pdf out.pdf\`, and add the result.`,
  );
}
