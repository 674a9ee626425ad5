import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Check } from "@librarian/base/check";
import { readText } from "@librarian/base/encoding";
import { messageOf } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { parseConcept } from "@librarian/okf";
import { pageCountOf, pdfPathOf, wasReadEarlier } from "./book-fields.ts";
import { bookFiles } from "./book-files.ts";
import { parseBookText } from "./book-text.ts";
import { extract } from "./extract.ts";

const PROBE_TEXT = "Librarian reads this";
const PROBE = `%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Count 1 /Kids [3 0 R] >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 4 0 R
  /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >> endobj
4 0 obj << >> stream
BT /F 10 Tf 10 50 Td (${PROBE_TEXT}) Tj ET
endstream endobj
trailer << /Root 1 0 R >>
`;

/** Doctor's check of the PDF reader: it is given a one-page PDF. */
export async function checkReader(extractor: string[]): Promise<Check> {
  const name = "PDF reader";
  const folder = mkdtempSync(join(tmpdir(), "librarian-pdf-"));
  try {
    writeFileSync(join(folder, "probe.pdf"), PROBE);
    const text = (await extract(join(folder, "probe.pdf"), { command: extractor })).pages[0]?.text;
    if (text !== PROBE_TEXT) throw new Error(`It read ${JSON.stringify(text)} from a test page.`);
    return { name, status: "ok", detail: "reads a test page" };
  } catch (error) {
    return { name, status: "fail", detail: messageOf(error), remedy: "Run ./update.sh to install and build again." };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Doctor's check of `books/`: every book still has a heading for each of its pages, and has today's reading. It reads the files, not the index. */
export function checkBooks(root: string): Check {
  const name = "Books";
  const books = Array.from(bookFiles(root), (file) => {
    const { frontmatter, body } = parseConcept(readText(readFileSync(file)), file);
    return {
      path: file.slice(root.length),
      frontmatter,
      pages: pageCountOf(frontmatter),
      kept: parseBookText(body).pages.size,
    };
  });
  const faults = books
    .filter(({ pages, kept }) => kept < pages)
    .map(({ path, pages, kept }) => `${path} lacks ${pages - kept} of its ${plural(pages, "page")}.`);
  if (faults.length > 0) {
    return {
      name,
      status: "warn",
      detail: faults.join(" "),
      remedy: "Run `librarian books remove <id>`, then add the PDF again.",
    };
  }
  const earlier = books
    .filter(({ frontmatter }) => wasReadEarlier(frontmatter))
    .map(({ path, frontmatter }) => basename(path, ".md") + (pdfPathOf(frontmatter) ? "" : " (its PDF has moved)"));
  if (earlier.length > 0) {
    return {
      name,
      status: "warn",
      detail: `Read by an earlier version, which lost superscripts and some hyphens: ${earlier.join(", ")}.`,
      remedy:
        "Run `librarian books reread`, which keeps your corrections. For a PDF that has moved, add `<id> --pdf <path>`.",
    };
  }
  const pages = books.reduce((sum, book) => sum + book.kept, 0);
  return {
    name,
    status: "ok",
    detail: books.length > 0 ? `${plural(books.length, "book")}, ${plural(pages, "page")}` : "none yet",
  };
}
