import { closeSync, type Dirent, openSync, readdirSync, readSync } from "node:fs";
import { readText } from "@librarian/base/encoding";

export const BOOK_TYPE = "Book Text";
export const BOOKS_FOLDER = "/books";

const TYPE_LINE = new RegExp(`^type: *["']?${BOOK_TYPE}\\b`, "im");

/** Whether `books/` holds a book. It runs before `tools/list`, so this file opens no index and loads no glob library. */
export function hasBooks(root: string): boolean {
  return !bookFiles(root).next().done;
}

/** The files of the books in `books/` and below it. People keep reading notes there too, so a file's type decides. */
export function* bookFiles(root: string): Generator<string, void> {
  let entries: Dirent[] = [];
  try {
    entries = readdirSync(root + BOOKS_FOLDER, { recursive: true, withFileTypes: true });
  } catch {}
  for (const entry of entries) {
    const file = `${entry.parentPath}/${entry.name}`;
    if (entry.isFile() && /^[^.].*\.md$/i.test(entry.name) && isBook(file)) yield file;
  }
}

/** The first bytes of a file. */
export function headOf(file: string, size: number): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const buffer = Buffer.alloc(size);
    return buffer.subarray(0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

function isBook(file: string): boolean {
  try {
    return TYPE_LINE.test(readText(headOf(file, 1024)));
  } catch {
    return false;
  }
}
