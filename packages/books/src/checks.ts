import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { plural } from "@librarian/okf/page";
import { type Check, messageOf } from "@librarian/okf/problem";
import { extract } from "./extract.ts";
import type { Library } from "./library.ts";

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

/** Doctor's check of the library: every book still has a heading for each of its pages. */
export async function checkBooks(library: Library): Promise<Check> {
  const name = "Books";
  const books = await library.list();
  const faults: string[] = [];
  for (const book of books) {
    try {
      const { missing } = await library.contents(book.id);
      if (missing > 0) faults.push(`${book.path} lacks ${missing} of its ${plural(book.pages, "page")}.`);
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  if (faults.length > 0) {
    return {
      name,
      status: "warn",
      detail: faults.join(" "),
      remedy: "Run `librarian books remove <id>`, then add the PDF again.",
    };
  }
  const pages = books.reduce((sum, book) => sum + book.pages, 0);
  return {
    name,
    status: "ok",
    detail: books.length > 0 ? `${plural(books.length, "book")}, ${plural(pages, "page")}` : "none yet",
  };
}
