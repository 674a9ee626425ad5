import { closeSync, openSync, readdirSync, readSync } from "node:fs";

export const BOOK_TYPE = "Book Text";
export const BOOKS_FOLDER = "/books";

const TYPE_LINE = new RegExp(`^type: *["']?${BOOK_TYPE}\\b`, "im");

/** Whether `books/` holds a book, or a folder with one. It opens no index, so it can run before `tools/list`. */
export function hasBooks(root: string): boolean {
  const folder = root + BOOKS_FOLDER;
  try {
    const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
    // People keep reading notes in a folder of this name too, so a file's type decides.
    return entries.some(
      (entry) => entry.isFile() && /\.md$/i.test(entry.name) && isBook(`${entry.parentPath}/${entry.name}`),
    );
  } catch {
    return false;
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
    return TYPE_LINE.test(headOf(file, 1024).toString());
  } catch {
    return false;
  }
}
