import { editBytes, readText } from "@librarian/base/encoding";
import type { Commit, Concept, KnowledgeBase } from "@librarian/bundle";
import { parseConcept, patchFrontmatter } from "@librarian/okf";
import { rereadBookFields, sha256Of } from "./book-fields.ts";
import { type BookText, parseBookText, rewritePages } from "./book-text.ts";
import { keepCorrections } from "./corrections.ts";
import type { PdfText } from "./pdf/types.ts";
import type { Book, LibraryOptions, Reread } from "./types.ts";

/** How the summary of the change that adds a book starts. Its first reading is found by it. */
export const ADDED = "Added the book";

/** Puts a new reading of its PDF into a book's concept, and keeps what a person has changed there. */
export async function storeReading(
  { bundle, actor }: LibraryOptions,
  commit: Commit,
  book: Book,
  { path, bytes, frontmatter }: Concept,
  reading: PdfText,
): Promise<Reread> {
  const first = firstReading(bundle, book);
  const changed: number[] = [];
  const kept: number[] = [];
  const after = editBytes(bytes, (text) => {
    const { body, bodyStart } = parseConcept(text, path);
    const newBody = rewritePages(body, (stored) => {
      const fresh = reading.pages[stored.number - 1];
      if (!fresh || reading.damaged.includes(stored.number)) return stored;
      const original = first?.pages.get(stored.number);
      const merged = keepCorrections(original?.text, stored.text, fresh.text);
      if (merged.text !== stored.text) changed.push(stored.number);
      if (merged.kept) kept.push(stored.number);
      return {
        ...stored,
        text: merged.text,
        label: original && original.label === stored.label ? fresh.label : stored.label,
      };
    });
    return patchFrontmatter(text.slice(0, bodyStart) + newBody, rereadBookFields(frontmatter));
  });
  const edits = [{ path, before: bytes, after }];
  const { id, warnings } = await commit({ actor, summary: `Read the book ${book.file} again`, edits });
  return { book, change: id, changed, kept, knowsCorrections: first !== undefined, warnings };
}

/** The book as it was added, if this copy of the bundle still has that change in its history. */
function firstReading(bundle: KnowledgeBase, book: Book): BookText | undefined {
  for (const { id, summary, files } of bundle.history({ limit: Number.MAX_SAFE_INTEGER })) {
    const mayBeIt = summary === `${ADDED} ${book.file}` || files.some(({ path }) => path === book.path);
    if (!summary.startsWith(ADDED) || !mayBeIt) continue;
    for (const { path, after } of bundle.change(id).edits) {
      const added = after && parseConcept(readText(after), path);
      if (added && sha256Of(added.frontmatter) === book.sha256) return parseBookText(added.body);
    }
  }
  return undefined;
}
