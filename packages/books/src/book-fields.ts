import { existsSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { oneLine, plural } from "@librarian/base/text";
import type { Entry, KnowledgeBase } from "@librarian/bundle";
import { type Fields, findBlock, readFrontmatter } from "@librarian/okf";
import { BOOK_TYPE, headOf } from "./book-files.ts";
import { countChapters } from "./outline.ts";
import type { PdfText } from "./pdf/types.ts";
import type { Book } from "./types.ts";

/** The version of a book's concept. */
export const BOOK_FORMAT = 1;
/** The version of the PDF reader. Raise it when books that were read before would gain from being read again. */
const READER = 2;
/** A shelf is a tag, so that the index can filter by it. */
const SHELF_TAG = "shelf/";
const MAX_SHELF_CHARS = 100;
/** What programs leave as the title of a PDF whose author gave it none. */
const NO_TITLE = /^(?:untitled|unknown|no ?title|title|document|slide)\W*\d*$|^microsoft \w+ - |\.[a-z]{3,4}$/i;

/** The frontmatter of a new book. */
export function newBookFields(source: string, sha256: string, text: PdfText, shelf: string | undefined): Fields {
  const book = {
    format: BOOK_FORMAT,
    reader: READER,
    file: basename(source),
    sha256,
    pages: text.pages.length,
    chapters: countChapters(text.outline),
  };
  return {
    type: BOOK_TYPE,
    title: text.title && !NO_TITLE.test(text.title) ? text.title : stemOf(book.file),
    description: `${plural(book.pages, "page")}${text.author ? ` by ${text.author}` : ""}`,
    resource: pathToFileURL(source).href,
    ...(shelf ? { tags: [shelfTag(shelf)] } : {}),
    book,
  };
}

/** The fields that change when a book's bytes are added again from `source`. Empty when nothing does. */
export function changedBookFields(
  book: Book,
  fields: Fields,
  tags: string[],
  source: string,
  shelf: string | undefined,
): Fields {
  const changes: Fields = {};
  const file = basename(source);
  if (file !== book.file) {
    changes.book = { ...bookFieldOf(fields), file };
    changes.resource = pathToFileURL(source).href;
    if (book.title === stemOf(book.file)) changes.title = stemOf(file);
  }
  if (shelf !== undefined && shelf !== (book.shelf ?? "")) {
    const kept = [...tags.filter((tag) => !isShelfTag(tag)), ...(shelf ? [shelfTag(shelf)] : [])];
    changes.tags = kept.length > 0 ? kept : null;
  }
  return changes;
}

/** Describes a book from the index and the top of its file, which spares reading its pages. Undefined once it is gone. */
export function describeBook(bundle: KnowledgeBase, entry: Entry, id: string): Book | undefined {
  if (!existsSync(bundle.root + entry.path)) return undefined;
  const head = readText(headOf(bundle.root + entry.path, 8192));
  // Frontmatter that is longer than the head needs the whole file.
  const fields = findBlock(head) ? readFrontmatter(head).fields : bundle.read(entry.path)?.frontmatter;
  const facts = bookFieldOf(fields ?? {});
  return {
    id,
    path: entry.path,
    title: entry.title,
    file: String(facts.file ?? ""),
    sha256: sha256Of(fields ?? {}),
    pages: Number(facts.pages) || 0,
    chapters: Number(facts.chapters) || 0,
    shelf: entry.tags.find(isShelfTag)?.slice(SHELF_TAG.length),
    date: entry.date,
  };
}

export function formatOf(fields: Fields): number {
  return Number(bookFieldOf(fields).format ?? BOOK_FORMAT);
}

/** Whether an earlier version of the PDF reader read the book. The first wrote no version. */
export function wasReadEarlier(fields: Fields): boolean {
  return sha256Of(fields) !== "" && Number(bookFieldOf(fields).reader ?? 1) < READER;
}

/** The fields that change when a book is read again. */
export function rereadBookFields(fields: Fields): Fields {
  return { book: { ...bookFieldOf(fields), reader: READER } };
}

/** Where the book's PDF was when it was added, if a file is still there. */
export function pdfPathOf({ resource }: Fields): string | undefined {
  try {
    const path = fileURLToPath(String(resource));
    return existsSync(path) ? path : undefined;
  } catch {
    return undefined;
  }
}

export function sha256Of(fields: Fields): string {
  return String(bookFieldOf(fields).sha256 ?? "");
}

export function pageCountOf(fields: Fields): number {
  return Number(bookFieldOf(fields).pages) || 0;
}

export function shelfTag(shelf: string): string {
  return SHELF_TAG + shelf;
}

/** A shelf's name as it is stored. */
export function shelfName(input: string): string {
  const name = oneLine(input)
    .normalize("NFC")
    .replace(/^\/+|\/+$/g, "");
  if (name.length <= MAX_SHELF_CHARS && !/\p{Cc}/u.test(name)) return name;
  throw new UserError(
    `A shelf's name is at most ${MAX_SHELF_CHARS} printable characters. Use a short one, such as "databases".`,
  );
}

/** A name for a new book's concept, made of the letters and digits of its file's name. */
export function slugOf(source: string): string {
  const words = stemOf(basename(source))
    .normalize("NFC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["book"];
  return [...words.join("-")].slice(0, 48).join("").replace(/-$/, "");
}

export function stemOf(file: string): string {
  return oneLine(file.replace(/(?<=.)\.pdf$/i, ""));
}

function isShelfTag(tag: string): boolean {
  return tag.toLowerCase().startsWith(SHELF_TAG);
}

function bookFieldOf({ book }: Fields): Fields {
  return typeof book === "object" && book !== null ? (book as Fields) : {};
}
